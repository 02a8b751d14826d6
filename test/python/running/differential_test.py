"""On the emulator, clang's code and ours for the differential programs give the CPU's values."""

import ctypes
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from kernels import EXHAUSTIVE, emulate, save
from parts import BIN_DIR, BUILD, SOURCE, device_libraries, program, run

sys.path.insert(0, str(SOURCE / "test/differential"))
import builds

# Those that one work-item can run, and that mean the same on a CPU.
NAMES = [
    "indices",
    "trigonometry-float",
    "trigonometry-double",
    "powers",
    "special-functions",
    "second-results",
    "rounding",
    "fast-maths",
    "flushed-denormals",
    "standard-maths",
    "builtin-complex",
    "bits",
    "wide-integers",
    "integer-atomics",
    "float-atomics",
    "fences",
    "block-votes",
    "shared-memory",
    "memory-functions",
    "device-variables",
    "static-local",
    "constructors",
    "function-pointers",
    "recursion",
    "private-array",
    "launch-bounds",
    "dead-code",
    "debug-information",
    "version-4",
]
CASES = [(name, level) for name in NAMES for level in (0, 3)]
TYPES = {
    "float": "f",
    "double": "d",
    "int": "i",
    "unsigned": "I",
    "char": "b",
    "_Complex float": "f",
}


@pytest.fixture(scope="module")
def clang(large_folder):
    return builds.Clang(22, device_libraries(), large_folder)


def arguments_for(source):
    numbers = np.random.default_rng(1)
    made = []
    for parameter in re.search(r"\bk\((.*?)\) \{", source)[1].split(", "):
        dtype = np.dtype(TYPES.get(re.sub(r"const |volatile | \*?\w+$", "", parameter), "q"))
        if "*" not in parameter:
            made.append(1)
        elif dtype.kind == "f":
            made.append(numbers.uniform(0.1, 0.9, 128).astype(dtype))
        else:
            made.append(numbers.integers(1, 16, 128).astype(dtype))
    return made


def run_on_cpu(source, name, args):
    entry = 'extern "C" const auto entry = k;'
    header = ("-include", SOURCE / "test/differential/on_cpu.h")
    library = Path(f"{name}.so").absolute()
    run(
        program("clang++-22"),
        "-shared",
        "-fPIC",
        *header,
        save("k.cpp", source + entry),
        "-o",
        library,
    )
    kernel = ctypes.CFUNCTYPE(None).in_dll(ctypes.CDLL(library), "entry")
    kernel(*(ctypes.c_long(each if isinstance(each, int) else each.ctypes.data) for each in args))


@pytest.mark.parametrize(
    ("name", "level"), CASES if EXHAUSTIVE else random.Random(1).sample(CASES, 8)
)
def test_the_values_are_the_cpus(clang, name, level):
    (chosen,) = (each for each in builds.read_programs() if each.name == name and each.is_hip)
    expected = arguments_for(chosen.source)
    run_on_cpu(chosen.source, name, expected)
    module = clang.build(chosen, level, Path("k.bc"), "-nogpulib", "-c", "-emit-llvm")
    ours = builds.compile_with_us(
        BUILD / BIN_DIR / "bcresolve", chosen, module, level, clang.libraries
    )
    for code in (clang.build(chosen, level, Path("k.co")), ours):
        args = arguments_for(chosen.source)
        emulate(code, *args)
        for got, wanted in zip(args, expected, strict=True):
            dtype = np.asarray(got).dtype
            tolerance = 32 * np.finfo(dtype).eps if dtype.kind == "f" else 0
            np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)
