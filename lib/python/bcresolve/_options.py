"""The keyword options, and their translation to a `bcr_options`."""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._calls import c_string, c_switch, check
from ._native import api


class Options(TypedDict, total=False):
    """The keywords of `Resolver` and of the module's functions. None means the default."""

    device_lib_path: str | os.PathLike[str] | None
    rocm_path: str | os.PathLike[str] | None
    sysroot: str | os.PathLike[str] | None
    hip_library: str | os.PathLike[str] | None
    cache_dir: str | os.PathLike[str] | None
    environment: Mapping[str, str] | None
    llvm_major: int | None
    wave_size: int | None
    code_object_version: int | None
    timeout: float | None
    language: Literal["hip", "opencl", "openmp"] | None
    daz: bool | None
    finite_only: bool | None
    unsafe_math: bool | None
    correctly_rounded_sqrt: bool | None
    asan: bool | None
    strict: bool | None
    require_gpu: bool | None
    lower_math: bool | None
    quick: bool | None
    built_in: bool | None
    fp_contract: bool | None
    features: str | Iterable[str] | None
    jobs: int | None
    save_temps: str | os.PathLike[str] | None
    timing: bool | None


_PYTHON_SPELLING = 2
# Of bcr_option_fact.
_NAME, _VALUE = 0, 2


@functools.cache
def _value_kinds() -> dict[str, bytes]:
    """What follows each option's flag, such as DIR. Nothing follows a switch."""
    names = itertools.takewhile(bool, (api.bcr_option_get(row, _NAME) for row in itertools.count()))
    return {name.decode(): api.bcr_option_get(row, _VALUE) for row, name in enumerate(names)}


def _as_text(name: str, value: Any) -> bytes | None:
    kind = _value_kinds()[name]
    if not kind:
        return b"1" if c_switch(name, value) else b"0"
    if kind in (b"DIR", b"FILE"):
        return c_string(value)
    if kind == b"LIST" and not isinstance(value, str):
        return c_string(",".join(value))
    return None if value == 0 else c_string(str(value))


def _set_environment(handle: ctypes.c_void_p, variables: Any) -> None:
    entries = [
        c_string(f"{os.fsdecode(key)}={os.fsdecode(text)}")
        for key, text in variables.items()
        if text is not None
    ]
    array = (ctypes.c_char_p * (len(entries) + 1))(*entries, None)
    check(api.bcr_options_set_environment(handle, array))


def apply_options(handle: ctypes.c_void_p, options: Options) -> None:
    check(api.bcr_options_set_spelling(handle, _PYTHON_SPELLING))
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(
                f"{name!r} is not an option; they are {', '.join(Options.__annotations__)}"
            )
        if value is None:
            continue
        if name == "environment":
            _set_environment(handle, value)
        else:
            check(api.bcr_options_set(handle, name.encode(), _as_text(name, value)))
