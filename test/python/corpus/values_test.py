"""Triton's kernels give numpy's results on the emulator: Triton's own code, and ours."""

import json
import math

import numpy as np
import pytest

import bcresolve
from corpus import FOLDER
from kernels import emulate

RANDOM = np.random.default_rng(1)


@pytest.fixture(params=["gfx942", "gfx950", "gfx1100"])
def target(request):
    return request.param


@pytest.fixture(params=["Triton's", "ours", "quick"])
def launch(request, target):
    def run(name, grid, *args):
        module = FOLDER / f"triton/{name}.{target}.ll"
        code = module.with_suffix(".hsaco")
        if request.param != "Triton's":
            code = bcresolve.compile(module, built_in=True, quick=request.param == "quick")
        shape = json.loads(module.with_suffix(".json").read_text())
        # Triton adds two pointers, for scratch memory that these kernels do not use.
        return emulate(code, *args, None, None, kernel=name, grid=grid, **shape)

    return run


def normal(*shape, dtype=np.float16):
    return RANDOM.standard_normal(shape).astype(dtype)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def test_softmax(launch):
    x = normal(5, 1008, dtype=np.float32)
    out = np.zeros_like(x)
    launch("softmax", 2, out, x, 1008, 5, 1008)
    np.testing.assert_allclose(out, softmax(x.astype(float)), rtol=1e-5)


def test_layernorm(launch):
    x, weights, bias = normal(3, 1504), normal(1504), normal(1504)
    out, mean, scale = np.zeros_like(x), np.zeros(3, "f"), np.zeros(3, "f")
    launch("layernorm", 3, x, out, weights, bias, mean, scale, 1504, 1504, 1e-5)
    wide = x.astype(float)
    np.testing.assert_allclose(mean, wide.mean(1), atol=1e-6)
    np.testing.assert_allclose(scale, (wide.var(1) + 1e-5) ** -0.5, rtol=1e-5)
    expected = (wide - mean[:, None]) * scale[:, None] * weights + bias
    np.testing.assert_allclose(out, expected, rtol=1e-3, atol=1e-5)


def test_matmul(launch):
    a, b, out = normal(144, 80), normal(80, 160), np.zeros((144, 160), np.float16)
    launch("matmul", 4, a, b, out, 144, 160, 80, 80, 160, 160)
    product = a.astype(float) @ b
    expected = product * (1 + np.vectorize(math.erf)(product / math.sqrt(2))) / 2
    np.testing.assert_allclose(out, expected, rtol=1e-3, atol=1e-4)


def test_attention(launch):
    q, k, v = (normal(2, 256, 64) for _ in range(3))
    out, sums = np.zeros_like(q), np.zeros((2, 256), "f")
    launch("attention", (2, 2), q, k, v, out, sums, 0.125, 256)
    scores = np.where(np.tri(256), q.astype(float) @ k.swapaxes(1, 2) / 8, -np.inf)
    np.testing.assert_allclose(out, softmax(scores) @ v, atol=2e-3)
    np.testing.assert_allclose(sums, np.log2(np.exp(scores).sum(-1)), atol=1e-4)


def test_printing(launch):
    printed = launch("printing", 1, np.arange(64, dtype="f") / 2).output
    assert "pid (0, 0, 0) idx (63) x: 31.500000\n" in printed
