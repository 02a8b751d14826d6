"""Several targets into one offload bundle."""

import json
import os
import pty
import subprocess

import pytest

import bcresolve
from code_objects import load_in_hip
from kernels import command, kernel_calling, save
from parts import BIN_DIR, BUILD, program, run

pytestmark = pytest.mark.usefixtures("rocm")

TARGETS = ["gfx90a", "gfx1030", "gfx1100"]
KERNEL = kernel_calling("__ocml_sin_f32")


def bundler(*options):
    return run(program("clang-offload-bundler-22"), "--type=o", "--input=k.co", *options).stdout


def test_a_bundle_has_each_targets_own_code_and_loads_on_each_chip():
    listed = ",".join(TARGETS)
    done = command("compile", save("k.ll", KERNEL), "-t", listed, "-o", "k.co", "--json")
    results = json.loads(done.stdout)["results"]
    assert [each["target"] for each in results] == TARGETS
    assert [each["kernels"][0]["wave_size"] for each in results] == [64, 32, 32]
    assert done.stderr == ""

    entries = [f"hipv4-amdgcn-amd-amdhsa--{target}" for target in TARGETS]
    assert set(bundler("--list").split()) == {*entries, "host-x86_64-unknown-linux-gnu-"}
    for target, entry in zip(TARGETS, entries):
        bundler("--unbundle", f"--targets={entry}", "--output=one.co")
        with open("one.co", "rb") as file:
            assert file.read() == bcresolve.compile("k.ll", target).data
        load_in_hip("k.co", "k", target)
    with open("k.co", "rb") as file:
        assert file.read() == bcresolve.compile("k.ll", TARGETS).data


def test_targets_are_taken_once_and_must_be_told_apart():
    output = bcresolve.compile(KERNEL, "gfx90a:xnack+; GFX90A:xnack- gfx90a:xnack+")
    assert [plan.target for plan in output.plans] == ["gfx90a:xnack+", "gfx90a:xnack-"]
    with pytest.raises(bcresolve.Error, match="either") as caught:
        bcresolve.compile(KERNEL, ["gfx90a", "gfx90a:xnack+"])
    assert caught.value.code == bcresolve.ErrorCode.CONFLICT
    with pytest.raises(bcresolve.Error, match="one target at a time"):
        bcresolve.compile(KERNEL, TARGETS, text=True)


def test_one_failing_target_is_named_and_nothing_is_written():
    words = ("compile", save("k.ll", KERNEL), "-t", "gfx1100,gfx90a", "--wave=32", "-o", "k.co")
    failed = command(*words, status=1)
    assert "target:   gfx90a" in failed.stderr
    assert not os.path.exists("k.co")


def test_a_terminal_gets_a_progress_line_that_is_then_cleared():
    ours, theirs = pty.openpty()
    words = ["compile", save("k.ll", KERNEL), "-t", ",".join(TARGETS), "-o", "k.co"]
    subprocess.run([BUILD / BIN_DIR / "bcresolve", *words], stderr=theirs, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert all(f"compiled {done} of 3 parts" in shown for done in range(4))
    assert shown.endswith(" \r")
