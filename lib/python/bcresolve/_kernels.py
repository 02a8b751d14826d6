"""What a code object says of its kernels."""

from __future__ import annotations

import json
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Argument:
    name: str | None
    kind: str
    """Such as "global_buffer", "by_value" or "hidden_hostcall_buffer"."""
    offset: int
    size: int


@dataclass(frozen=True)
class Kernel:
    name: str
    target: str
    vgprs: int
    agprs: int
    sgprs: int
    vgpr_spills: int
    sgpr_spills: int
    lds_bytes: int
    scratch_bytes: int
    dynamic_stack: bool
    """Whether it may need more stack than `scratch_bytes`."""
    wave_size: int
    max_workgroup_size: int
    argument_bytes: int
    arguments: tuple[Argument, ...]
    waves_per_simd: int
    waves_limited_by: str | None
    """It is "chip" if nothing else does; else "vgprs", "sgprs", "lds" or "group"."""


@dataclass(frozen=True)
class CodeObject:
    target: str
    processor: str
    code_object_version: int
    relocatable: bool
    undefined_symbols: tuple[str, ...]


def _members(kind: type[Any], entry: dict[str, Any]) -> dict[str, Any]:
    return {member.name: entry[member.name] for member in fields(kind)}


def read_kernels(report_json: str) -> tuple[Kernel, ...]:
    kernels = []
    for entry in json.loads(report_json).get("kernels", ()):
        arguments = tuple(Argument(**_members(Argument, each)) for each in entry["arguments"])
        kernels.append(Kernel(**_members(Kernel, {**entry, "arguments": arguments})))
    return tuple(kernels)


def read_code_objects(report_json: str) -> tuple[CodeObject, ...]:
    objects = []
    for entry in json.loads(report_json)["code_objects"]:
        symbols = tuple(entry["undefined_symbols"])
        objects.append(CodeObject(**_members(CodeObject, {**entry, "undefined_symbols": symbols})))
    return tuple(objects)


def read_symbols(report_json: str) -> dict[str, str]:
    return dict(json.loads(report_json).get("symbols", {}))
