"""Small modules, and what the tests of the driver do with them."""

import os
from pathlib import Path

import bcresolve
from parts import BIN_DIR, BUILD, device_libraries, program, run

EXHAUSTIVE = os.environ.get("TEST_EXHAUSTIVE") == "1"
"""Whether a test takes all its cases, and not a seeded sample."""


def kernel_calling(function, kind="float", name="k", extra=""):
    return f"""
declare {kind} @{function}({kind})
define amdgpu_kernel void @{name}(ptr addrspace(1) %p) {extra} {{
  %x = load {kind}, ptr addrspace(1) %p
  %y = call {kind} @{function}({kind} %x)
  store {kind} %y, ptr addrspace(1) %p
  ret void
}}
"""


def function_calling(name, callee, extra=""):
    return f"""
declare float @{callee}(float)
define float @{name}(float %x) {extra} {{
  %y = call float @{callee}(float %x)
  ret float %y
}}
"""


def slow_module():
    """Takes many seconds to compile."""
    # No two are the same, or they would be compiled once.
    kernels = (
        kernel_calling("__ocml_tgamma_f64", "double", f"k{index}", f'"number"="{index}"')
        for index in range(400)
    )
    return "".join(text.split("\n", 2 * (index > 0))[-1] for index, text in enumerate(kernels))


def save(name, contents):
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return name


def command(*arguments, **options):
    return run(BUILD / BIN_DIR / "bcresolve", *arguments, **options)


def clang_hip(source, output, *options, version=22):
    """Compiles HIP for the device alone. With no HIP headers, the source spells the attributes."""
    prelude = "#define __global__ __attribute__((global))\n"
    prelude += "#define __device__ __attribute__((device))\n"
    path = save(f"{output}.hip", prelude + source)
    run(
        *(program(f"clang-{version}"), "-x", "hip", "--cuda-device-only", "-nogpuinc", "-O3"),
        *(f"--rocm-device-lib-path={device_libraries()}", *options, path, "-o", output),
    )
    return output


def children():
    """The ids of this process's children, with the ended ones that it has not reaped."""
    tasks = Path("/proc/self/task").glob("*/children")
    return {int(word) for task in tasks for word in task.read_text().split()}


def emulate(code, *args, kernel="k", grid=1, block=1, **options):
    """Runs it on the emulator."""
    return bcresolve.launch(
        code, kernel, grid=grid, block=block, args=args, device="emulator", **options
    )


def hip_code(source, target="gfx90a", *options):
    """The code object that clang alone makes. Its kernels have C's names."""
    prelude = (
        "#define __shared__ __attribute__((shared))\n#define ID __builtin_amdgcn_workitem_id_x()\n"
    )
    source = f'{prelude}extern "C" {{\n{source}\n}}'
    name = clang_hip(source, "k.co", f"--offload-arch={target}", "--no-gpu-bundle-output", *options)
    return Path(name).read_bytes()


def unsplit(text):
    """A module with assembly of its own is compiled as one part."""
    return text + '\nmodule asm "; whole"\n'
