"""front_ends.py HIP-LIBRARY: what test/release/compilers has made loads, and computes rightly."""

import ctypes
import sys
from pathlib import Path

import numpy as np

import bcresolve

hip = ctypes.CDLL(sys.argv[1])


def compile_and_load(name, **options):
    code = bcresolve.compile(Path(name), "gfx942", **options)
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    assert hip.hipModuleLoadData(ctypes.byref(module), code.data) == 0
    assert code.kernels
    for kernel in code.kernels:
        assert hip.hipModuleGetFunction(ctypes.byref(function), module, kernel.name.encode()) == 0
    print(f"HIP loads {name}: {code.kernels[0].name}")
    return code


def launch(code, *args):
    bcresolve.launch(code, code.kernels[0].name, grid=1, block=64, args=args, device="emulator")


x = np.linspace(0.1, 1.4, 64)
singles, doubles = x.astype("f"), x.copy()
launch(compile_and_load("zig.bc"), singles, doubles)
np.testing.assert_allclose(singles, np.sin(x) + np.tan(x) + np.exp(x), rtol=1e-5)
np.testing.assert_allclose(doubles, np.log(x) + np.cos(x), atol=1e-14)

rust, doubles = compile_and_load("rust.bc", libraries=[Path("libcore.rlib")]), x.copy()
launch(rust, doubles, 64)
np.testing.assert_allclose(doubles, np.sin(x) + np.exp(x), rtol=1e-14)
try:
    launch(rust, doubles, 63)
    sys.exit("Rust's bounds check did not trap")
except bcresolve.Error as error:
    if error.code is not bcresolve.ErrorCode.KERNEL_FAULT:
        raise
print("On the emulator, Zig's and Rust's kernels give numpy's values.")

for name in ("openmp.bc", "openmp-with-settings.bc"):
    compile_and_load(name, language="openmp")
