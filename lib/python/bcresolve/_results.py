"""Results, copied out of the library's handles; an output's costly fields only on first use."""

from __future__ import annotations

import ctypes
import enum
import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ._kernels import CodeObject, Kernel, read_code_objects, read_kernels, read_symbols
from ._lazy import HasLazyFields, Lazy, Value
from ._native import api, to_path, to_text


class WarningCode(enum.IntEnum):
    """The values of `bcr_warning_code`, which never change."""

    NONE = 0
    PATH_VARIABLE = 1
    VARIABLES_DISAGREE = 2
    INSTALL_PASSED_OVER = 3
    MIXED_RELEASES = 4
    LIBRARIES_PREDATE_TARGET = 5
    OLD_DATA_LAYOUT = 6
    OPTION_IGNORED = 7
    UNKNOWN_FEATURE = 8
    UNDEFINED_SYMBOL = 9
    OUTPUT_TOO_NEW = 10
    CODE_OBJECT_VERSION = 11
    CODE_GENERATION = 12
    RUNTIME_MISMATCH = 13
    NO_LINKER = 14
    GPU_OVERRIDE = 15
    GPU_UNUSABLE = 16
    DEVICE_ACCESS = 17
    NO_PCIE_ATOMICS = 18
    INEXACT_MATH = 19
    CACHE_REFUSED = 20
    DEBUG_INFO_DROPPED = 21
    SOURCE = 22


@dataclass(frozen=True)
class Report(HasLazyFields):
    """How a result or an error came about."""

    warnings: tuple[str, ...]
    explanation: Lazy[str] = Lazy()
    """Each step of the search, and the reason for each file."""
    json: Lazy[str] = Lazy()
    """The whole result or error as one JSON object. Later releases only add keys."""
    warning_codes: tuple[WarningCode, ...] = ()


@dataclass(frozen=True)
class File:
    name: str
    path: Path | None
    """None for a generated file in the plan of an `Output` or a `Verdict`, which needs none."""
    reason: str
    generated: bool


@dataclass(frozen=True)
class Plan(HasLazyFields):
    """What to link. Code must be generated with this wave size and code object version."""

    target: str
    processor: str
    wave_size: int
    code_object_version: int
    directory: Path | None
    """None if the module needs no library and there is no ROCm."""
    files: Lazy[tuple[File, ...]] = Lazy()
    report: Report = field(repr=False)  # type: ignore[misc]  # An empty Lazy is no default.
    fingerprint: Lazy[str] = Lazy("")
    """Changes whenever anything but the module could change the code; for your own cache key."""

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that are on disk, in link order. After `resolve` that is all of them."""
        return tuple(file.path for file in self.files if file.path)


@dataclass(frozen=True)
class Output:
    """A linked module, a code object, a bundle of those, or assembly."""

    data: bytes = field(repr=False)
    plan: Plan
    """That of the first target."""
    plans: tuple[Plan, ...] = field(default=(), repr=False)

    @property
    def fingerprint(self) -> str:
        """That of the plan or, for a bundle, those of all the plans."""
        return "".join(plan.fingerprint for plan in self.plans)

    @functools.cached_property
    def symbols(self) -> dict[str, str]:
        """The symbol for each of a source's `names`."""
        return read_symbols(self.plan.report.json)

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        """Those of every target's code object."""
        return tuple(kernel for plan in self.plans for kernel in read_kernels(plan.report.json))


class Status(enum.Enum):
    SKIPPED = 0
    PASSED = 1
    FAILED = 2
    WARNING = 3


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    text: str
    """What ran and what it showed, or why it did not run."""


@dataclass(frozen=True)
class Verdict:
    ok: bool
    """Whether nothing failed. That is also true if the GPU stage was skipped."""
    ran_on_gpu: bool
    checks: tuple[Check, ...]
    plan: Plan
    report: Report = field(repr=False)

    # Otherwise `assert verify()` would pass on a failure.
    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Diagnosis:
    """What `doctor` found."""

    ok: bool
    checks: tuple[Check, ...]
    report: Report = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Inspection(Diagnosis):
    """Ok unless HIP would refuse the file. A failed check is named after the cause."""

    @property
    def code_objects(self) -> tuple[CodeObject, ...]:
        return read_code_objects(self.report.json)

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        return read_kernels(self.report.json)


Findings = TypeVar("Findings", bound=Diagnosis)


class Fitness(enum.Enum):
    REJECTED = 0
    USABLE = 1
    CHOSEN = 2


@dataclass(frozen=True)
class Target:
    processor: str
    products: tuple[str, ...]
    directory: Path | None
    """That of the install that serves it."""


@dataclass(frozen=True)
class Install:
    directory: Path
    root: Path | None
    origin: str
    """The variable, option or place that led to it."""
    rocm_version: str | None
    producer: str | None
    """As the bitcode records it, such as "LLVM19.1.7"."""
    targets: tuple[str, ...]
    linker: Path | None
    fitness: Fitness
    reason: str | None
    """Why it was rejected, or what speaks against it."""


class _OutputOwner:
    """Keeps an output's handle for as long as a report may still be read from it."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._destroy = functools.partial(api.bcr_output_destroy, handle)

    def __del__(self) -> None:
        self._destroy()


def _on_use(owner: object, read: Callable[[], Value]) -> Value | Callable[[], Value]:
    """For a lazy field. With no `owner` to keep the handle alive, it must be read at once."""

    def read_later(_owner: object = owner) -> Value:
        return read()

    return read_later if owner else read()


def read_report(report: int, owner: object = None) -> Report:
    indexes = range(api.bcr_report_warning_count(report))
    return Report(
        warnings=tuple(to_text(api.bcr_report_warning(report, index)) for index in indexes),
        explanation=_on_use(owner, lambda: to_text(api.bcr_report_explanation(report))),
        json=_on_use(owner, lambda: to_text(api.bcr_report_json(report))),
        warning_codes=tuple(
            WarningCode(api.bcr_report_warning_code(report, index)) for index in indexes
        ),
    )


def read_plan(plan: ctypes.c_void_p | int, owner: object = None) -> Plan:
    def read_files() -> tuple[File, ...]:
        return tuple(
            File(
                name=to_text(api.bcr_plan_file_name(plan, index)),
                path=to_path(api.bcr_plan_file_path(plan, index)),
                reason=to_text(api.bcr_plan_file_reason(plan, index)),
                generated=api.bcr_plan_file_is_generated(plan, index),
            )
            for index in range(api.bcr_plan_file_count(plan))
        )

    return Plan(
        target=to_text(api.bcr_plan_target(plan)),
        processor=to_text(api.bcr_plan_processor(plan)),
        wave_size=api.bcr_plan_wave_size(plan),
        code_object_version=api.bcr_plan_code_object_version(plan),
        directory=to_path(api.bcr_plan_directory(plan)),
        files=_on_use(owner, read_files),
        report=read_report(api.bcr_plan_report(plan), owner),
        fingerprint=_on_use(owner, lambda: to_text(api.bcr_plan_fingerprint(plan))),
    )


def take_output(output: ctypes.c_void_p) -> Output:
    """Takes over the handle."""
    owner = _OutputOwner(output)
    plans = tuple(
        read_plan(api.bcr_output_plan_at(output, index), owner)
        for index in range(api.bcr_output_plan_count(output))
    )
    data = ctypes.string_at(api.bcr_output_data(output), api.bcr_output_size(output))
    return Output(data, plans[0], plans)


def _read_checks(verdict: ctypes.c_void_p) -> tuple[Check, ...]:
    return tuple(
        Check(
            name=to_text(api.bcr_verdict_check_name(verdict, index)),
            status=Status(api.bcr_verdict_check_status(verdict, index)),
            text=to_text(api.bcr_verdict_check_text(verdict, index)),
        )
        for index in range(api.bcr_verdict_check_count(verdict))
    )


def read_findings(kind: type[Findings], verdict: ctypes.c_void_p) -> Findings:
    report = read_report(api.bcr_verdict_report(verdict))
    return kind(api.bcr_verdict_ok(verdict), _read_checks(verdict), report)


def read_verdict(verdict: ctypes.c_void_p) -> Verdict:
    return Verdict(
        ok=api.bcr_verdict_ok(verdict),
        ran_on_gpu=api.bcr_verdict_ran_on_gpu(verdict),
        checks=_read_checks(verdict),
        plan=read_plan(api.bcr_verdict_plan(verdict)),
        report=read_report(api.bcr_verdict_report(verdict)),
    )


def read_installs(installs: ctypes.c_void_p) -> tuple[Install, ...]:
    return tuple(
        Install(
            directory=Path(os.fsdecode(api.bcr_installs_directory(installs, index))),
            root=to_path(api.bcr_installs_root(installs, index)),
            origin=to_text(api.bcr_installs_origin(installs, index)),
            rocm_version=to_text(api.bcr_installs_rocm_version(installs, index)) or None,
            producer=to_text(api.bcr_installs_producer(installs, index)) or None,
            targets=tuple(to_text(api.bcr_installs_targets(installs, index)).split()),
            linker=to_path(api.bcr_installs_linker(installs, index)),
            fitness=Fitness(api.bcr_installs_fitness(installs, index)),
            reason=to_text(api.bcr_installs_reason(installs, index)) or None,
        )
        for index in range(api.bcr_installs_count(installs))
    )


def read_targets(targets: ctypes.c_void_p) -> tuple[Target, ...]:
    return tuple(
        Target(
            processor=to_text(api.bcr_targets_processor(targets, index)),
            products=tuple(
                filter(None, to_text(api.bcr_targets_products(targets, index)).split(", "))
            ),
            directory=to_path(api.bcr_targets_directory(targets, index)),
        )
        for index in range(api.bcr_targets_count(targets))
    )
