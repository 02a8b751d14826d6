"""Results, as plain values copied out of the library's handles."""

from __future__ import annotations

import ctypes
import enum
import os
from dataclasses import dataclass, field
from pathlib import Path

from ._native import api, to_path, to_text


@dataclass(frozen=True)
class Report:
    """How a result or an error came about."""

    warnings: tuple[str, ...]
    explanation: str
    """Each step of the search, and the reason for each file."""
    json: str
    """The whole result or error as one JSON object. Later releases only add keys."""


@dataclass(frozen=True)
class File:
    name: str
    path: Path | None
    """None for a generated file in the plan of an `Output` or a `Verdict`, which needs none."""
    reason: str
    generated: bool


@dataclass(frozen=True)
class Plan:
    """What to link. Code must be generated with this wave size and code object version."""

    target: str
    processor: str
    wave_size: int
    code_object_version: int
    directory: Path | None
    """None if the module needs no library and there is no ROCm."""
    files: tuple[File, ...]
    report: Report = field(repr=False)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that are on disk, in link order. After `resolve` that is all of them."""
        return tuple(file.path for file in self.files if file.path)


@dataclass(frozen=True)
class Output:
    """A linked module or a code object."""

    data: bytes = field(repr=False)
    plan: Plan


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


class Fitness(enum.Enum):
    REJECTED = 0
    USABLE = 1
    CHOSEN = 2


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


def read_report(report: int) -> Report:
    return Report(
        warnings=tuple(
            to_text(api.bcr_report_warning(report, index))
            for index in range(api.bcr_report_warning_count(report))
        ),
        explanation=to_text(api.bcr_report_explanation(report)),
        json=to_text(api.bcr_report_json(report)),
    )


def read_plan(plan: ctypes.c_void_p | int) -> Plan:
    return Plan(
        target=to_text(api.bcr_plan_target(plan)),
        processor=to_text(api.bcr_plan_processor(plan)),
        wave_size=api.bcr_plan_wave_size(plan),
        code_object_version=api.bcr_plan_code_object_version(plan),
        directory=to_path(api.bcr_plan_directory(plan)),
        files=tuple(
            File(
                name=to_text(api.bcr_plan_file_name(plan, index)),
                path=to_path(api.bcr_plan_file_path(plan, index)),
                reason=to_text(api.bcr_plan_file_reason(plan, index)),
                generated=api.bcr_plan_file_is_generated(plan, index),
            )
            for index in range(api.bcr_plan_file_count(plan))
        ),
        report=read_report(api.bcr_plan_report(plan)),
    )


def read_output(output: ctypes.c_void_p) -> Output:
    return Output(
        data=ctypes.string_at(api.bcr_output_data(output), api.bcr_output_size(output)),
        plan=read_plan(api.bcr_output_plan(output)),
    )


def read_verdict(verdict: ctypes.c_void_p) -> Verdict:
    return Verdict(
        ok=api.bcr_verdict_ok(verdict),
        ran_on_gpu=api.bcr_verdict_ran_on_gpu(verdict),
        checks=tuple(
            Check(
                name=to_text(api.bcr_verdict_check_name(verdict, index)),
                status=Status(api.bcr_verdict_check_status(verdict, index)),
                text=to_text(api.bcr_verdict_check_text(verdict, index)),
            )
            for index in range(api.bcr_verdict_check_count(verdict))
        ),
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
