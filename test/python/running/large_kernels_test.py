"""Past the limits on inlining and on a function's size, a kernel still computes the same."""

import runpy

import numpy as np
import pytest

import bcresolve
from kernels import emulate
from parts import SOURCE

pytestmark = pytest.mark.usefixtures("rocm")

SHAPES = runpy.run_path(SOURCE / "test/benchmark/shapes.py")


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
@pytest.mark.parametrize(("count", "has_calls"), [(20, False), (200, True)])
def test_many_calls_stay_calls(target, count, has_calls):
    module = SHAPES["calls"](count)
    assert (b"s_swappc" in bcresolve.compile(module, target, text=True).data) == has_calls
    expected = base = np.float32(0.99)
    for _ in range(count):
        expected = np.float32(float(expected) ** float(base))
    out = np.zeros(1, "f")
    emulate(bcresolve.compile(module, target), None, out, float(base))
    np.testing.assert_allclose(out, expected, rtol=1e-5)


@pytest.mark.parametrize("target", ["gfx90a:xnack+", "gfx1100"])
def test_many_blocks_get_fewer_passes_and_the_next_kernel_gets_all(target):
    count, lanes = 1000, 64
    resolver, small = bcresolve.Resolver(jobs=1), SHAPES["scattered_divisions"](200)
    before = resolver.compile(small, target, text=True).data
    given = np.random.default_rng(1).uniform(1, 9, (count, lanes)).astype("f")
    out = np.zeros_like(given)
    emulate(resolver.compile(SHAPES["conditions"](count), target), given, out, 5.0, block=lanes)
    assert (out == np.where(given > 5, given, 0)).all()
    assert resolver.compile(small, target, text=True).data == before


@pytest.mark.parametrize(("target", "level"), [("gfx90a", 3), ("gfx1100", 3), ("gfx90a", 0)])
def test_a_long_block_is_cut(target, level):
    count, lanes = 700, 64
    given = np.random.default_rng(1).uniform(1, 9, (count, lanes)).astype("f")
    out = np.zeros_like(given)
    code = bcresolve.compile(SHAPES["scattered_divisions"](count), target, opt_level=level)
    emulate(code, given, out, 0.0, block=lanes)
    assert (out == given / given[(37 * np.arange(count) + 11) % count]).all()


@pytest.mark.parametrize(
    "step",
    [
        'asm("v_add_u32 %0, %1, %0" : "+v"(v) : "n"(c));',
        'asm("s_add_u32 %0, %0, 0" : "+s"(c) : : "scc"); v += c;',
        "v += __builtin_constant_p(c) ? c : 0;",
    ],
)
def test_what_needs_its_callers_constants_is_inlined_past_the_budget(step):
    calls = "".join(f"v = f(v, {number % 60});" for number in range(200))
    source = f"""__device__ static void step(unsigned &v, unsigned c) {{ {step} }}
      __device__ static unsigned f(unsigned v, unsigned c) {{
        {"v = v * 3 + (v >> 1);" * 8} step(v, c); return v; }}
      extern "C" __global__ void k(unsigned *x) {{
        unsigned v = x[threadIdx.x]; {calls} *x = v; }}"""
    expected = 1
    for number in range(200):
        for _ in range(8):
            expected = (expected * 3 + (expected >> 1)) % 2**32
        expected = (expected + number % 60) % 2**32
    value = np.ones(1, np.uint32)
    emulate(bcresolve.compile(bcresolve.Source(source, "hip"), "gfx90a"), value)
    assert value[0] == expected


def test_many_addresses_get_no_strength_reduction():
    lines = "".join(f"x[{n % 5} * x[1] + {n + 2}] += {n};" for n in range(1100))
    source = bcresolve.Source(f'extern "C" __global__ void k(int *x) {{ {lines} }}', "hip")
    values, expected = np.ones(1200, np.int32), np.ones(1200, np.int32)
    for number in range(1100):
        expected[number % 5 + number + 2] += number
    emulate(bcresolve.compile(source, "gfx90a"), values)
    assert (values == expected).all()


def step_in_a_loop(number, value):
    return f"for (int j = 0; j < m; ++j) v = v * {number} + x[j];", (
        value * number + 1
    ) * number + 2


def step_by_a_bit(number, value):
    bit = 1 << number % 13
    code = f"v = v & {bit} ? v * 3 + {number} : v >> 1 ^ {number};"
    return code, value * 3 + number if value & bit else value >> 1 ^ number


def step_or_return(number, value):
    return f"v = v * 3 + x[0]; if (v == {number}) {{ x[1] = {number}; return; }}", value * 3 + 1


@pytest.mark.parametrize(
    ("step", "count"), [(step_in_a_loop, 450), (step_by_a_bit, 3600), (step_or_return, 900)]
)
def test_a_long_chain_of_steps(step, count):
    lines, expected = [], 1
    for number in range(3, 2 * count + 3, 2):
        line, expected = step(number, expected % 2**32)
        lines.append(line)
    source = f"""extern "C" __global__ void k(unsigned *x, int m) {{
      unsigned v = x[threadIdx.x]; {"".join(lines)} *x = v; }}"""
    values = np.array([1, 2], np.uint32)
    emulate(bcresolve.compile(bcresolve.Source(source, "hip"), "gfx90a"), values, 2)
    assert values.tolist() == [expected % 2**32, 2]
