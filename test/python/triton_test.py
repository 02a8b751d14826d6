"""The real Triton from PyPI. Nothing here runs on a GPU."""

import re
import sys
from pathlib import Path

import pytest

from code_objects import check_code_object, load_in_hip
from parts import SOURCE, program, run

EXAMPLE = SOURCE / "docs/examples/triton_kernel.py"
MARK = 0x4B3C614E


@pytest.mark.parametrize(("target", "wave_size"), [("gfx942", 64), ("gfx1100", 32)])
def test_hip_loads_the_examples_output(rocm, target, wave_size):
    run(sys.executable, EXAMPLE, target, "k.hsaco")
    check_code_object("k.hsaco", target, wave_size, version=5)
    load_in_hip("k.hsaco", "arctangent", gpu=target)


def test_the_code_comes_from_the_resolved_library_and_not_from_the_bundle(rocm):
    text = run(program("llvm-dis-19"), rocm / "ocml.bc", "-o", "-").stdout
    marked, count = re.subn(
        r"(?ms)^(define [^\n]*@__ocml_atan_f32\([^\n]*\{\n).*?^\}",
        rf"\1  ret float bitcast (i32 {MARK} to float)\n}}",
        text,
    )
    assert count == 1
    Path("marked.ll").write_text(marked)
    run(program("llvm-as-19"), "marked.ll", "-o", rocm / "ocml.bc")

    run(sys.executable, EXAMPLE, "gfx942", "k.hsaco")
    assert hex(MARK) in run(program("llvm-objdump-22"), "--disassemble", "k.hsaco").stdout
