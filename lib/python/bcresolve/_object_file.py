"""Turns another compiler's AMDGPU object file into a code object, with the wheel's own lld."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

from ._bundle import bundled_file
from ._errors import Error, ErrorCode
from ._results import Plan

_EI_ABIVERSION = 8
# Two entries of the MessagePack metadata. A string's length takes one or two bytes.
_PROCESSOR = re.compile(rb"amdhsa\.target.{1,2}amdgcn-amd-amdhsa-\w*-(gfx[-\w]+)", re.DOTALL)
_WAVE_SIZE = re.compile(rb"\xaf\.wavefront_size(.)", re.DOTALL)


def contradictions(object_file: bytes, plan: Plan) -> list[str]:
    """The ways in which the code disagrees with the constants that `plan` linked into it."""
    stated = [("code object version", object_file[_EI_ABIVERSION] + 2, plan.code_object_version)]
    stated += [("wave size", size[0], plan.wave_size) for size in _WAVE_SIZE.findall(object_file)]
    found = {f"{what} {value}, not {wanted}" for what, value, wanted in stated if value != wanted}
    processors = {name.decode() for name in _PROCESSOR.findall(object_file)} - {plan.processor}
    return [f"{name}, not {plan.processor}" for name in processors] + sorted(found)


def link_code_object(object_file: bytes) -> bytes:
    with tempfile.TemporaryDirectory(prefix="bcresolve-") as folder:
        Path(folder, "kernel.o").write_bytes(object_file)
        linker = subprocess.run(
            ["ld.lld", "-shared", "--no-undefined", "kernel.o", "-o", "kernel.hsaco"],
            executable=bundled_file("bcresolve-worker"),
            cwd=folder,
            capture_output=True,
            check=False,
        )
        # In a process that ignores SIGCHLD, the status is always 0.
        if linker.returncode == 0 and (output := Path(folder, "kernel.hsaco")).exists():
            return output.read_bytes()
    messages = linker.stderr.decode(errors="replace").strip()
    if symbols := re.findall(r"undefined (?:\w+ )?symbol: (.+)", messages):
        raise Error(
            ErrorCode.UNDEFINED_SYMBOL,
            f"undefined symbol {', '.join(symbols)}",
            'check the spelling; OpenCL\'s built-in functions need language="opencl"',
        )
    raise Error(
        ErrorCode.CODE_GENERATION if linker.returncode == 1 else ErrorCode.CHILD_PROCESS,
        f"lld ended with status {linker.returncode}: {messages}",
        "check that the compiler's LLVM is no newer than bcresolve.LLVM_MAJOR",
    )
