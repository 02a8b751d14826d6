"""The corpus links through the C++ API, in a JIT on LLVM 19 and in one on LLVM 23."""

import random
import subprocess

import pytest

from corpus import modules_of, target_of
from kernels import EXHAUSTIVE
from parts import BUILD, device_libraries, run


@pytest.mark.parametrize(
    ("llvm", "front_end", "least"),
    [
        (19, "xla", 1),
        (19, "tinygrad", 130),
        (23, "xla", 1),
        (23, "tvm", 2),
        (23, "tinygrad", 130),
        (23, "triton", 0),
        (19, "tvm", 0),
        (19, "triton", 0),
    ],
)
def test_what_its_llvm_reads_is_linked(llvm, front_end, least):
    tool = BUILD / f"test/jit/llvm-{llvm}/build/llvm-tool"
    readable = [
        module
        for module in modules_of(front_end)
        if subprocess.run(
            [tool, "assemble", module, "k.bc"], capture_output=True, check=False
        ).returncode
        == 0
    ]
    readable = [each for each in readable if llvm > 19 or target_of(each) != "gfx1250"]
    assert len(readable) >= least
    compiled = readable if EXHAUSTIVE else random.Random(1).sample(readable, len(readable) // 20)
    for module in readable:
        verb = "jit" if module in compiled else "link"
        run(tool, verb, module, "out", target_of(module), device_libraries("10.1"))
