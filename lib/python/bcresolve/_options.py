"""The keyword options, and their translation to a `bcr_options`."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._calls import c_string, c_switch, c_unsigned, check
from ._errors import Error, ErrorCode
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


_PATHS = ("device_lib_path", "rocm_path", "sysroot", "hip_library", "cache_dir")
_NUMBERS = ("llvm_major", "wave_size", "code_object_version")
_PYTHON_SPELLING = 2
# In the order of bcr_language and of bcr_switch.
_LANGUAGES = ("hip", "opencl", "openmp")
_SWITCHES = (
    "daz",
    "finite_only",
    "unsafe_math",
    "correctly_rounded_sqrt",
    "asan",
    "strict",
    "require_gpu",
    "lower_math",
    "quick",
    "built_in",
    "fp_contract",
)


def _c_value(name: str, value: Any) -> object:
    if name in _PATHS:
        return c_string(value)
    if name in _NUMBERS:
        return c_unsigned(name, value)
    if name == "features":
        return c_string(value if isinstance(value, str) else ",".join(value))
    if name == "timeout":
        return float(value)
    if name == "environment":
        entries = [
            c_string(f"{os.fsdecode(key)}={os.fsdecode(text)}")
            for key, text in value.items()
            if text is not None
        ]
        return (ctypes.c_char_p * (len(entries) + 1))(*entries, None)
    if value not in _LANGUAGES:
        raise Error(
            ErrorCode.INVALID_ARGUMENT, f"{value!r} is not a language", "use hip, opencl or openmp"
        )
    return _LANGUAGES.index(value)


def apply_options(handle: ctypes.c_void_p, options: Options) -> None:
    check(api.bcr_options_set_spelling(handle, _PYTHON_SPELLING))
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(
                f"{name!r} is not an option; they are {', '.join(Options.__annotations__)}"
            )
        if value is None:
            continue
        if name in _SWITCHES:
            check(api.bcr_options_set_switch(handle, _SWITCHES.index(name), c_switch(name, value)))
        else:
            check(getattr(api, f"bcr_options_set_{name}")(handle, _c_value(name, value)))
