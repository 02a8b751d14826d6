"""Past the limits on inlining and on a block's length, a kernel still computes the same."""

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


@pytest.mark.parametrize(("target", "level"), [("gfx90a", 3), ("gfx1100", 3), ("gfx90a", 0)])
def test_a_long_block_is_cut(target, level):
    count, lanes = 700, 64
    given = np.random.default_rng(1).uniform(1, 9, (count, lanes)).astype("f")
    out = np.zeros_like(given)
    code = bcresolve.compile(SHAPES["scattered_divisions"](count), target, opt_level=level)
    emulate(code, given, out, 0.0, block=lanes)
    assert (out == given / given[(37 * np.arange(count) + 11) % count]).all()
