"""The five operations, as methods of a reusable resolver and as functions."""

from __future__ import annotations

import ctypes
import inspect
import os
import traceback
import warnings
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Union

from ._calls import c_string, c_unsigned, create, owned
from ._errors import BcresolveWarning
from ._native import api
from ._options import Options, apply_options
from ._results import (
    Install,
    Output,
    Plan,
    Report,
    Verdict,
    read_installs,
    read_output,
    read_plan,
    read_report,
    read_verdict,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

Module = Union[bytes, bytearray, memoryview, str, os.PathLike[str]]
"""LLVM bitcode or text: its contents as bytes, or the path of its file."""


def _open_module(module: Module) -> AbstractContextManager[ctypes.c_void_p]:
    if isinstance(module, (bytes, bytearray, memoryview)):
        data = bytes(module)
        return owned(api.bcr_module_destroy, api.bcr_module_from_memory, data, len(data), None)
    return owned(api.bcr_module_destroy, api.bcr_module_from_file, c_string(module))


def _warn(report: Report) -> None:
    if not report.warnings:
        return
    # Blames the first caller outside this package, however it came in.
    level = 1
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__package__") != __package__:
            break
        level += 1
    for text in report.warnings:
        warnings.warn(text, BcresolveWarning, stacklevel=level)


class Resolver:
    """Holds options, a copy of the environment, and the libraries read so far.

    Keep one for many links. Threads may share it, and its calls release the GIL. A `target` of None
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
            nullcontext() if module is None else _open_module(module) as source,
            owned(
                api.bcr_plan_destroy, api.bcr_resolve, self._handle, c_string(target), source
            ) as handle,
        ):
            plan = read_plan(handle)
        _warn(plan.report)
        return plan

    def link(self, module: Module, target: str | None = None, *, text: bool = False) -> Output:
        """Links what `module` uses of the libraries, giving bitcode or text of `LLVM_MAJOR`."""
        return self._build(api.bcr_link, module, target, 1 if text else 0)

    def compile(self, module: Module, target: str | None = None, *, opt_level: int = 3) -> Output:
        """Links, optimises and generates a code object that HIP can load."""
        return self._build(api.bcr_compile, module, target, c_unsigned("opt_level", opt_level))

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

    def _build(
        self, function: Callable[..., int | None], module: Module, target: str | None, mode: int
    ) -> Output:
        with (
            _open_module(module) as source,
            owned(
                api.bcr_output_destroy, function, self._handle, c_string(target), source, mode
            ) as handle,
        ):
            output = read_output(handle)
        _warn(output.plan.report)
        return output


def resolve(
    target: str | None = None, *, module: Module | None = None, **options: Unpack[Options]
) -> Plan:
    """`Resolver.resolve` of a new resolver."""
    return Resolver(**options).resolve(target, module=module)


def link(
    module: Module, target: str | None = None, *, text: bool = False, **options: Unpack[Options]
) -> Output:
    """`Resolver.link` of a new resolver."""
    return Resolver(**options).link(module, target, text=text)


def compile(
    module: Module, target: str | None = None, *, opt_level: int = 3, **options: Unpack[Options]
) -> Output:
    """`Resolver.compile` of a new resolver."""
    return Resolver(**options).compile(module, target, opt_level=opt_level)


def verify(target: str | None = None, **options: Unpack[Options]) -> Verdict:
    """`Resolver.verify` of a new resolver."""
    return Resolver(**options).verify(target)


def installs(target: str | None = None, **options: Unpack[Options]) -> tuple[Install, ...]:
    """`Resolver.installs` of a new resolver."""
    return Resolver(**options).installs(target)
