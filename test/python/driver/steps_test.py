"""The table of options, and the two that show the steps of a job."""

import ctypes
import itertools
import json
from pathlib import Path

import pytest

import bcresolve
from kernels import command, kernel_calling, save
from parts import BUILD, LIB_DIR, SOURCE, program, run

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")


def test_each_option_is_a_keyword_a_flag_and_in_the_manual():
    get = ctypes.CDLL(BUILD / LIB_DIR / "libbcresolve.so").bcr_option_get
    get.restype, get.argtypes = ctypes.c_char_p, (ctypes.c_size_t, ctypes.c_int)
    names = list(itertools.takewhile(bool, (get(row, 0) for row in itertools.count())))
    assert {"environment", *map(bytes.decode, names)} == set(bcresolve.Options.__annotations__)
    helps = "".join(command(each, "--help").stdout for each in ("compile", "verify"))
    manual = (SOURCE / "docs/commands.md").read_text()
    for row in range(len(names)):
        flag = next(each for each in get(row, 1).decode().split() if each.startswith("--"))
        assert (flag, flag in helps, flag in manual) == (flag, True, True)


def test_the_saved_steps_are_valid_ir_and_change_nothing():
    words = ("compile", save("k.ll", KERNEL), "-t", "gfx90a", "-o")
    command(*words, "plain.co")
    command(*words, "saved.co", "--save-temps", "steps")
    assert Path("plain.co").read_bytes() == Path("saved.co").read_bytes()
    read, linked, optimised = steps = sorted(Path("steps").glob("*.ll"))
    for step in steps:
        run(program("opt-22"), "--passes=verify", "--disable-output", step)
    assert "declare float @__ocml_sin_f32" in read.read_text()
    assert "define internal float @__ocml_sin_f32" in linked.read_text()
    assert "@__ocml_sin_f32" not in optimised.read_text()
    assert "void @k(" in optimised.read_text()


def test_a_saved_step_does_not_replace_an_input():
    command("link", save("k.ll", KERNEL), "-t", "gfx90a", "-o", "k.bc", "--save-temps", "steps")
    step = min(Path("steps").iterdir())
    before = step.read_bytes()
    command("compile", step, "-t", "gfx90a", "-o", "k.co", "--save-temps", "steps", status=1)
    assert step.read_bytes() == before


def test_timing_names_each_step():
    steps = ["read", "link", "split", "optimise", "generate", "check", "join"]
    shown = command("compile", save("k.ll", KERNEL), "-t", "gfx90a", "-o", "k.co", "--timing")
    assert [line.split()[-1] for line in shown.stderr.splitlines()] == steps
    timed, untimed = (
        json.loads(bcresolve.compile(KERNEL, "gfx90a", timing=on).plan.report.json)
        for on in (True, False)
    )
    assert [each["step"] for each in timed["timing"] if each["seconds"] > 0] == steps
    assert "timing" not in untimed
