"""The emulator is stricter than a GPU. Each fault here is planted in clang's code."""

import re
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from bcresolve import ErrorCode
from kernels import emulate, hip_code, save
from parts import program, run

COPY = "__global__ void k(int *p, int n) { p[ID] = p[(int)ID + n] + 1; }"


@pytest.fixture(params=["gfx803", "gfx942", "gfx1100", "gfx1201"])
def target(request):
    return request.param


def fault_of(code, *args, code_wanted=ErrorCode.KERNEL_FAULT, **options):
    before = [np.copy(each) for each in args]
    with pytest.raises(bcresolve.Error) as caught:
        emulate(code, *args, **options)
    assert caught.value.code is code_wanted
    assert all(map(np.array_equal, args, before))
    return str(caught.value)


def altered(source, target, pattern, replacement):
    text, count = re.subn(pattern, replacement, hip_code(source, target, "-S").decode())
    assert count > 0
    assembler = (program("clang-22"), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}")
    run(*assembler, save("k.s", text), "-o", "k.co")
    return Path("k.co")


def test_an_access_outside_a_buffer_names_the_kernel_work_item_instruction_and_line(target):
    code = hip_code(COPY, target, "-g")
    message = fault_of(code, np.arange(64, dtype="i"), 3, block=64)
    for part in (
        "kernel k",
        "(61, 0, 0)",
        "0 bytes past the end of argument 1",
        "_load_",
        ".hip:6",
    ):
        assert part in message
    assert "12 bytes before argument 1" in fault_of(code, np.arange(64, dtype="i"), -3)


def test_a_store_to_a_read_only_buffer(target):
    assert "read-only" in fault_of(hip_code(COPY, target), bytes(64), 1)


def test_an_access_outside_lds(target):
    source = (
        "__global__ void k(int *p, int n) { volatile __shared__ int a[8]; a[n] = 1; *p = a[0]; }"
    )
    assert "LDS, which has 32 bytes" in fault_of(hip_code(source, target), np.zeros(1, "i"), 8)


def test_an_access_outside_scratch(target):
    source = "__global__ void k(int *p, int n) { volatile int a[8]; a[n] = 1; *p = a[0]; }"
    assert "the work-item's scratch" in fault_of(hip_code(source, target), np.zeros(1, "i"), 99)


def test_a_register_beyond_the_descriptor(target):
    code = altered(COPY, target, r"\ts_endpgm", "v_mov_b32 v90, 0\ns_endpgm")
    assert "v90 is beyond" in fault_of(code, np.zeros(9, "i"), 1)


@pytest.mark.parametrize("wait", [r"s_wait(cnt vm|_load)cnt.*", r"s_wait(cnt lg|_)kmcnt.*"])
def test_a_load_that_is_used_before_its_wait(target, wait):
    assert "before a wait" in fault_of(altered(COPY, target, wait, ""), np.zeros(9, "i"), 1)


def test_a_trap(target):
    code = hip_code("__global__ void k(int *p) { if (p[ID]) __builtin_trap(); }", target)
    emulate(code, np.zeros(4, "i"), block=4)
    assert re.search(
        r"a trap.*work-item \(2, 0, 0\)", fault_of(code, np.array([0, 0, 1, 0], "i"), block=4)
    )


def test_a_barrier_that_one_wave_never_reaches(target):
    source = """__global__ void k(volatile int *p) {
      if (ID < 64) { while (!*p) {} } else { __builtin_amdgcn_s_barrier(); *p = 1; } }"""
    message = fault_of(hip_code(source, target), np.zeros(1, "i"), block=128, timeout=0.2)
    assert "a barrier has not completed" in message


def test_a_barrier_that_nothing_signals():
    source = "__global__ void k() { __builtin_amdgcn_s_barrier(); }"
    code = altered(source, "gfx1201", "s_barrier_signal.*", "")
    assert "a barrier cannot complete" in fault_of(code, block=128)


def test_the_time_limit_and_then_the_next_launch():
    code = hip_code("__global__ void k(volatile int *p) { while (*p) {} *p = 7; }")
    resolver, x = bcresolve.Resolver(timeout=0.2), np.ones(1, "i")
    with pytest.raises(bcresolve.Error, match="time limit"):
        resolver.launch(code, "k", grid=1, block=1, args=[x])
    x[0] = 0
    resolver.launch(code, "k", grid=1, block=1, args=[x])
    assert x[0] == 7


def test_what_the_emulator_lacks_is_named():
    code = altered(COPY, "gfx90a", r"\ts_endpgm", "v_cubeid_f32 v0, v0, v0, v0\ns_endpgm")
    lacking = {"code_wanted": ErrorCode.NOT_EMULATED}
    assert "lacks v_cubeid_f32" in fault_of(code, np.zeros(9, "i"), 1, **lacking)
    assert "lacks gfx701" in fault_of(hip_code(COPY, "gfx701"), np.zeros(9, "i"), 1, **lacking)
