"""HIP and OpenCL source as an input."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Union

from ._calls import c_string, check
from ._native import api

Folder = Union[str, os.PathLike[str]]
Folders = Union[Folder, Iterable[Folder]]
Defines = Union[str, Iterable[str], Mapping[str, object]]
"""Such as ["FAST", "N=4"] or {"FAST": None, "N": 4}."""

_LANGUAGES = ("hip", "opencl")


@dataclass(frozen=True)
class Source:
    """Source text, or with a path object as `text` a file."""

    text: str | bytes | os.PathLike[str]
    language: Literal["hip", "opencl"] = "hip"
    name: str | None = None
    """What messages call it."""
    headers: Mapping[str, str | bytes] = field(default_factory=dict)
    """What an #include of each name gives."""
    names: str | Iterable[str] = ()
    """C++ names, such as "scale<float>", to instantiate. `Output.symbols` has their symbols."""

    def __post_init__(self) -> None:
        if self.language not in _LANGUAGES:
            raise ValueError(f"language is {self.language!r}; use 'hip' or 'opencl'")
        object.__setattr__(self, "names", _each(self.names))


def _each(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def as_bytes(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else bytes(text)


def describe_source(module: ctypes.c_void_p, source: Source) -> None:
    check(api.bcr_module_set_language(module, _LANGUAGES.index(source.language)))
    for name, text in source.headers.items():
        data = as_bytes(text)
        check(api.bcr_module_add_header(module, c_string(name), data, len(data)))
    for name in source.names:
        check(api.bcr_module_add_name_expression(module, c_string(name)))


def _definition(name: str, value: object) -> str:
    # C++ has no True.
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"


class SourceOptions:
    """What a job says for all of its sources."""

    def __init__(self, include_dirs: Folders = (), defines: Defines = (), std: str | None = None):
        if isinstance(include_dirs, (str, os.PathLike)):
            include_dirs = [include_dirs]
        self._folders = list(include_dirs)
        if isinstance(defines, Mapping):
            defines = [_definition(*each) for each in defines.items()]
        self._defines = _each(defines)
        self._std = std

    def apply(self, module: ctypes.c_void_p) -> None:
        if not api.bcr_module_is_source(module):
            return
        for folder in self._folders:
            check(api.bcr_module_add_include_dir(module, c_string(folder)))
        for definition in self._defines:
            check(api.bcr_module_add_define(module, c_string(definition)))
        if self._std is not None:
            check(api.bcr_module_set_std(module, c_string(self._std)))
