"""The operations, as methods of a reusable resolver and as functions."""

from __future__ import annotations

import ctypes
import inspect as stack
import traceback
import warnings
import weakref
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from ._calls import c_string, c_switch, create, owned
from ._errors import BcresolveWarning
from ._jobs import Module, Product, build, open_module, split_targets
from ._launch import Device, Extent, LaunchResult, run_kernel
from ._native import api
from ._options import Options, apply_options
from ._results import (
    Diagnosis,
    Inspection,
    Install,
    Output,
    Plan,
    Report,
    Target,
    Verdict,
    read_findings,
    read_installs,
    read_plan,
    read_report,
    read_targets,
    read_verdict,
)
from ._sources import Defines, Folders, SourceOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _warn(report: Report) -> None:
    if not report.warnings:
        return
    # Blames the first caller outside this package, however it came in.
    level = 1
    for frame, _ in traceback.walk_stack(stack.currentframe()):
        if frame.f_globals.get("__package__") != __package__:
            break
        level += 1
    for text, code in zip(report.warnings, report.warning_codes):
        warning = BcresolveWarning(text)
        warning.code = code
        warnings.warn(warning, stacklevel=level)


def _with_warnings(output: Output) -> Output:
    for plan in output.plans:
        _warn(plan.report)
    return output


class Resolver:
    """Holds options, a copy of the environment, the libraries read so far, and its workers.

    Keep one for many jobs. Threads may share it, and its calls release the GIL. A `target` of None
    means the module's own, else that of the machine's GPUs.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        with owned(api.bcr_options_destroy, api.bcr_options_create) as handle:
            apply_options(handle, options)
            self._handle = create(api.bcr_resolver_create, handle)
        # Not at exit, when a daemon thread may still be inside a call.
        weakref.finalize(self, api.bcr_resolver_destroy, self._handle).atexit = False

    # A second object would outlive the handle that this one destroys.
    def __copy__(self) -> Resolver:
        return self

    def __deepcopy__(self, memo: object) -> Resolver:
        return self

    def resolve(self, target: str | None = None, *, module: Module | None = None) -> Plan:
        """Chooses an install, and the files that `module` needs, or else that clang would link."""
        with (
            nullcontext() if module is None else open_module(module) as source,
            owned(
                api.bcr_plan_destroy, api.bcr_resolve, self._handle, c_string(target), source
            ) as handle,
        ):
            plan = read_plan(handle)
        _warn(plan.report)
        return plan

    def link(
        self,
        module: Module | Iterable[Module],
        target: str | None = None,
        *,
        text: bool = False,
        libraries: Module | Iterable[Module] = (),
        include_dirs: Folders = (),
        defines: Defines = (),
        std: str | None = None,
    ) -> Output:
        """Links the modules and what they use of any library, giving IR of `LLVM_MAJOR`."""
        product = Product.IR_TEXT if c_switch("text", text) else Product.BITCODE
        sources = SourceOptions(include_dirs, defines, std)
        return _with_warnings(build(self._handle, product, module, libraries, target, sources))

    def compile(
        self,
        module: Module | Iterable[Module],
        target: str | Iterable[str] | None = None,
        *,
        opt_level: int = 3,
        libraries: Module | Iterable[Module] = (),
        include_dirs: Folders = (),
        defines: Defines = (),
        std: str | None = None,
        text: bool = False,
        quick: bool | None = None,
    ) -> Output:
        """Links, optimises and generates a code object that HIP can load, or with `text` assembly.

        Several targets give an offload bundle. An input may be a relocatable object.
        """
        product = Product.ASSEMBLY if c_switch("text", text) else Product.CODE_OBJECT
        sources = SourceOptions(include_dirs, defines, std)
        return _with_warnings(
            build(self._handle, product, module, libraries, target, sources, opt_level, quick)
        )

    def launch(
        self,
        code: Module | Output,
        kernel: str,
        *,
        grid: Extent,
        block: Extent,
        args: Sequence[Any],
        shared_bytes: int = 0,
        device: Device | None = None,
    ) -> LaunchResult:
        """Runs `kernel` in `grid` groups of `block` work-items, on a GPU or else on the emulator.

        `args` are numbers, and buffers such as numpy's arrays, which change only on success.
        """
        if isinstance(code, Output):
            kernel = code.symbols.get(kernel, kernel)
        return run_kernel(self._handle, code, kernel, grid, block, args, shared_bytes, device)

    def inspect(self, file: Module, target: str | None = None) -> Inspection:
        """Reads a code object or a bundle, and says whether HIP will load it on `target`."""
        with (
            open_module(file) as source,
            owned(
                api.bcr_verdict_destroy, api.bcr_inspect, self._handle, c_string(target), source
            ) as handle,
        ):
            inspection = read_findings(Inspection, handle)
        _warn(inspection.report)
        return inspection

    def doctor(self, targets: str | Iterable[str] | None = None) -> Diagnosis:
        """Checks the installs, variables, GPUs and HIP, and verifies `targets` or each GPU's."""
        names = [c_string(target) for target in split_targets(targets)]
        array = (ctypes.c_char_p * len(names))(*names)
        with owned(
            api.bcr_verdict_destroy, api.bcr_doctor_targets, self._handle, array, len(names)
        ) as handle:
            return read_findings(Diagnosis, handle)

    def verify(self, target: str | None = None) -> Verdict:
        """Takes a test kernel through each stage. Raises only if it cannot be linked."""
        with owned(
            api.bcr_verdict_destroy, api.bcr_verify, self._handle, c_string(target)
        ) as handle:
            verdict = read_verdict(handle)
        _warn(verdict.report)
        return verdict

    def installs(self, target: str | None = None) -> tuple[Install, ...]:
        """Every install, in the order of the search, judged for `target` or else for any."""
        with owned(
            api.bcr_installs_destroy, api.bcr_find_installs, self._handle, c_string(target)
        ) as handle:
            _warn(read_report(api.bcr_installs_report(handle)))
            return read_installs(handle)

    def targets(self) -> tuple[Target, ...]:
        """Every chip that is known, with its products and the install that serves it."""
        with owned(api.bcr_targets_destroy, api.bcr_find_targets, self._handle) as handle:
            _warn(read_report(api.bcr_targets_report(handle)))
            return read_targets(handle)


def resolve(
    target: str | None = None, *, module: Module | None = None, **options: Unpack[Options]
) -> Plan:
    """`Resolver.resolve` of a new resolver."""
    return Resolver(**options).resolve(target, module=module)


def link(
    module: Module | Iterable[Module],
    target: str | None = None,
    *,
    text: bool = False,
    libraries: Module | Iterable[Module] = (),
    include_dirs: Folders = (),
    defines: Defines = (),
    std: str | None = None,
    **options: Unpack[Options],
) -> Output:
    """`Resolver.link` of a new resolver."""
    return Resolver(**options).link(
        module,
        target,
        text=text,
        libraries=libraries,
        include_dirs=include_dirs,
        defines=defines,
        std=std,
    )


def compile(
    module: Module | Iterable[Module],
    target: str | Iterable[str] | None = None,
    *,
    opt_level: int = 3,
    libraries: Module | Iterable[Module] = (),
    include_dirs: Folders = (),
    defines: Defines = (),
    std: str | None = None,
    text: bool = False,
    **options: Unpack[Options],
) -> Output:
    """`Resolver.compile` of a new resolver."""
    return Resolver(**options).compile(
        module,
        target,
        opt_level=opt_level,
        libraries=libraries,
        text=text,
        include_dirs=include_dirs,
        defines=defines,
        std=std,
    )


def launch(
    code: Module | Output,
    kernel: str,
    *,
    grid: Extent,
    block: Extent,
    args: Sequence[Any],
    shared_bytes: int = 0,
    device: Device | None = None,
    **options: Unpack[Options],
) -> LaunchResult:
    """`Resolver.launch` of a new resolver."""
    return Resolver(**options).launch(
        code, kernel, grid=grid, block=block, args=args, shared_bytes=shared_bytes, device=device
    )


def inspect(file: Module, target: str | None = None, **options: Unpack[Options]) -> Inspection:
    """`Resolver.inspect` of a new resolver."""
    return Resolver(**options).inspect(file, target)


def doctor(targets: str | Iterable[str] | None = None, **options: Unpack[Options]) -> Diagnosis:
    """`Resolver.doctor` of a new resolver."""
    return Resolver(**options).doctor(targets)


def verify(target: str | None = None, **options: Unpack[Options]) -> Verdict:
    """`Resolver.verify` of a new resolver."""
    return Resolver(**options).verify(target)


def installs(target: str | None = None, **options: Unpack[Options]) -> tuple[Install, ...]:
    """`Resolver.installs` of a new resolver."""
    return Resolver(**options).installs(target)


def targets(**options: Unpack[Options]) -> tuple[Target, ...]:
    """`Resolver.targets` of a new resolver."""
    return Resolver(**options).targets()
