"""Compiles a Triton kernel with the machine's device libraries in place of Triton's own.

python triton_kernel.py gfx942 atan.hsaco
"""

import argparse
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.language.extra import libdevice

import bcresolve


@triton.jit
def arctangent(x):
    items = x + tl.arange(0, 256)
    tl.store(items, libdevice.atan(tl.load(items)))


def compile_kernel(target):
    # Triton writes code object version 5, and defines the oclc_* constants itself.
    plan = bcresolve.resolve(target, code_object_version=5)
    if plan.target != plan.processor:
        sys.exit(f"error: Triton takes no target features; name {plan.processor} alone")
    paths = {file.name.split(".")[0]: str(file.path) for file in plan.files}
    # It overwrites the keys "ocml" and "ockl" with its bundle. It links a library whose key occurs
    # in an undefined symbol, and these come first, so the bundle is left with nothing to supply.
    libraries = {"__ocml": paths["ocml"], "__ockl": paths["ockl"]}
    return triton.compile(
        ASTSource(arctangent, {"x": "*fp32"}),
        target=GPUTarget("hip", plan.processor, plan.wave_size),
        options={"extern_libs": libraries},
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", metavar="TARGET", help="such as gfx942")
    parser.add_argument("output", metavar="OUT", type=Path)
    arguments = parser.parse_args()
    arguments.output.write_bytes(compile_kernel(arguments.target).asm["hsaco"])


if __name__ == "__main__":
    try:
        main()
    except bcresolve.Error as error:
        sys.exit(f"error: {error}")
