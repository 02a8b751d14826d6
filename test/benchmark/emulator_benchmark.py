"""emulator_benchmark.py BUILD [smoke]: the emulator's speed, and the time that `verify` takes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

BUILD = Path(sys.argv[1]).resolve()
sys.path.insert(0, str(BUILD / "test/python/site"))
import bcresolve  # noqa: E402

KERNELS = {
    "ocml: sin, pow and erf": "x = sin(x) + pow(x, 1.5f) + erf(x); x = fabs(x) * 0.25f;",
    "Multiplies and adds": "for (int i = 0; i < 16; ++i) x = x * 0.5f + 1 / (i + 1.0f);",
    "LDS and barriers": """shared[id] = x; barrier(CLK_LOCAL_MEM_FENCE);
        x = (shared[id ^ 1] + shared[255 - id]) / 2; barrier(CLK_LOCAL_MEM_FENCE);""",
}


def compile_loop(body, target):
    source = f"""kernel void k(global float *p, int rounds) {{
      local float shared[256];
      int id = get_local_id(0);
      float x = p[get_global_id(0)];
      while (rounds--) {{ {body} }}
      p[get_global_id(0)] = x; }}"""
    clang = ["clang-22", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-emit-llvm"]
    clang += ["-x", "cl", "-c", "-", "-o", "-"]
    module = subprocess.run(clang, input=source.encode(), capture_output=True, check=True).stdout
    return bcresolve.compile(module, target)


def millions_a_second(code, cores, rounds):
    os.sched_setaffinity(0, cores)
    x = np.linspace(0.1, 2, 64 * 256, dtype="f")
    start = time.perf_counter()
    result = bcresolve.launch(code, "k", grid=64, block=256, args=[x, rounds], device="emulator")
    return result.instructions / (time.perf_counter() - start) / 1e6


def main():
    rounds = 1 if sys.argv[2:] == ["smoke"] else 300
    cores = sorted(os.sched_getaffinity(0))
    print("| Kernel | Chip | One core | Two cores |\n|---|---|--:|--:|")
    for name, body in KERNELS.items():
        for target in ("gfx942", "gfx1100"):
            code = compile_loop(body, target)
            one, two = (millions_a_second(code, cores[:count], rounds) for count in (1, 2))
            print(f"| {name} | {target} | {one:.1f} | {two:.1f} |", flush=True)
    start = time.perf_counter()
    subprocess.run([BUILD / "bin/bcresolve", "verify", "gfx942"], check=True, capture_output=True)
    print(f"\n`bcresolve verify gfx942` takes {time.perf_counter() - start:.2f} s.")


if __name__ == "__main__":
    main()
