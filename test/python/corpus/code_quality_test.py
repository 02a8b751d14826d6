"""Split by kernel, a real model's code is as good as when it is compiled whole."""

import re

import pytest

import bcresolve
from corpus import modules_of, target_of
from kernels import EXHAUSTIVE, save, unsplit
from parts import program, run


def instructions(output):
    code = run(program("llvm-objdump-22"), "--disassemble", save("k.co", output.data)).stdout
    return len(re.findall(r"(?m)^\t(?!s_nop|s_code_end)\w+.*//", code))


@pytest.mark.parametrize("front_end", ["tvm", "xla"] if EXHAUSTIVE else ["tvm"])
def test_no_kernel_is_worse_for_the_split(front_end):
    resolver = bcresolve.Resolver(built_in=True)
    for module in modules_of(front_end):
        text, target = module.read_text(), target_of(module)
        split, whole = (resolver.compile(each, target) for each in (text, unsplit(text)))
        print(module.name, instructions(split), instructions(whole))
        assert instructions(split) == pytest.approx(instructions(whole), rel=0.02)
        wholes = {kernel.name: kernel for kernel in whole.kernels}
        assert len(wholes) == len(split.kernels)
        for kernel in split.kernels:
            other = wholes[kernel.name]
            assert (kernel.arguments, kernel.lds_bytes) == (other.arguments, other.lds_bytes)
            assert kernel.vgpr_spills <= other.vgpr_spills, kernel.name
            assert kernel.sgpr_spills <= other.sgpr_spills, kernel.name
            # Registers are handed out in eights, and decide the occupancy.
            assert -(-kernel.vgprs // 8) <= -(-other.vgprs // 8), kernel.name
