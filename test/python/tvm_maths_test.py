"""TVM's maths operators, through the real TVM from PyPI. Nothing here runs on a GPU."""

import ctypes
import functools
import operator
import re
from pathlib import Path

import numpy as np
import pytest
import tvm
from tvm import te, tirx

import bcresolve.tvm
from bcresolve._tvm_maths import _lowered
from code_objects import check_code_object, load_in_hip
from kernels import save
from parts import device_libraries, program, run

UNARY = [
    *("abs", "acos", "acosh", "asin", "asinh", "atan", "atanh", "ceil", "cos", "cosh", "erf"),
    *("exp", "exp10", "exp2", "floor", "log", "log10", "log1p", "log2", "nearbyint"),
    *("round", "rsqrt", "sigmoid", "sin", "sinh", "sqrt", "tan", "tanh", "trunc"),
]
BINARY = ["atan2", "copysign", "fmod", "hypot", "ldexp", "logaddexp", "nextafter", "pow"]
TESTS = ["isfinite", "isinf", "isnan"]
# TVM itself raises on these for bfloat16, before any lowering.
NOT_FOR_BFLOAT = {"isfinite", "isinf", "isnan", "logaddexp", "pow"}
# What the back end would approximate, or could not compile.
BARE_MATHS = r"v_(?:sin|cos)_f32|v_mul_legacy_f32"


def elementwise(function, dtype, lanes=1, on_gpu=True):
    x, y = (te.placeholder((64,), dtype, name) for name in "xy")
    out = te.compute((64,), lambda i: function(x[i], y[i]), name="out")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([x, y, out]))
    [loop] = schedule.get_loops(schedule.get_sblock("out"))
    outer, inner = schedule.split(loop, [None, lanes])
    if on_gpu:
        schedule.bind(outer, "threadIdx.x")
    if lanes > 1:
        schedule.vectorize(inner)
    return schedule.mod


def every_operator(dtype, x, y):
    def allowed(names):
        return [getattr(tirx, n) for n in names if dtype != "bfloat16" or n not in NOT_FOR_BFLOAT]

    terms = [f(x) for f in allowed(UNARY)] + [f(x, y) for f in allowed(BINARY)]
    terms += [tirx.Select(f(x), x, y) for f in allowed(TESTS)]
    return functools.reduce(operator.add, terms)


def compiled(kernel, adapter):
    """The instructions."""
    tvm.compile(kernel, adapter.target)
    return run(program("llvm-objdump-22"), "-d", save("k.hsaco", adapter.last_code_object)).stdout


@pytest.mark.parametrize("lanes", [1, 2])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_every_operator_compiles_in_every_type(rocm, dtype, lanes):
    adapter = bcresolve.tvm.install("gfx90a")
    code = compiled(elementwise(functools.partial(every_operator, dtype), dtype, lanes), adapter)
    assert not re.findall(BARE_MATHS, code)
    check_code_object("k.hsaco", "gfx90a", wave_size=64, version=5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("release", "version"), [("5.2.3", 4), ("10.1", 5)])
def test_every_operator_compiles_with_other_releases(release, version, dtype):
    adapter = bcresolve.tvm.install("gfx90a", device_lib_path=device_libraries(release))
    compiled(elementwise(functools.partial(every_operator, dtype), dtype), adapter)
    assert b"__ockl" not in adapter.last_code_object
    check_code_object("k.hsaco", "gfx90a", wave_size=64, version=version)
    load_in_hip("k.hsaco", "main_kernel", gpu="gfx90a")


def test_a_float16_sine_avoids_the_function_that_rocm_5_2_gets_wrong():
    adapter = bcresolve.tvm.install("gfx90a", device_lib_path=device_libraries("5.2.3"))
    code = compiled(elementwise(lambda x, _: tirx.sin(x), "float16"), adapter)
    assert "v_cmp_class_f16" not in code


def test_a_float64_softmax_compiles(rocm):
    x = te.placeholder((8, 64), "float64", "x")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([x, tvm.topi.nn.softmax(x)]))
    for block in schedule.get_child_blocks(schedule.get_sblock("root")):
        schedule.bind(schedule.get_loops(block)[0], "threadIdx.x")
    adapter = bcresolve.tvm.install("gfx90a")
    compiled(schedule.mod, adapter)
    assert "llvm.exp.f64" not in adapter.last_ir
    load_in_hip("k.hsaco", "main_kernel", gpu="gfx90a")


def test_lowering_can_be_turned_off_and_a_square_stays_a_product(rocm):
    def instructions(function, **options):
        adapter = bcresolve.tvm.install("gfx90a", **options)
        return compiled(elementwise(function, "float32"), adapter)

    assert "v_sin_f32" in instructions(lambda x, _: tirx.sin(x), lower_math=False)
    assert "v_sin_f32" not in instructions(lambda x, _: tirx.sin(x))
    assert "v_exp_f32" not in instructions(lambda x, _: tirx.pow(x, 2.0))


def test_each_lane_gets_its_own_operands():
    """On the CPU, with a mock of ocml that calls libm."""
    Path("ocml.c").write_text(
        "#include <math.h>\nfloat __ocml_atan2_f32(float y, float x) { return atan2f(y, x); }\n"
        "float __ocml_ldexp_f32(float x, int n) { return ldexpf(x, n); }\n"
    )
    run(program("clang-22"), "-shared", "-fPIC", "ocml.c", "-lm", "-o", "ocml.so")
    ctypes.CDLL(str(Path("ocml.so").absolute()), ctypes.RTLD_GLOBAL)

    buffers = [tirx.decl_buffer((4,), "float32", name) for name in ("x", "y", "out")]
    lanes = [tirx.Ramp(0, 1, 4)]
    x, y = (tirx.BufferLoad(buffer, lanes) for buffer in buffers[:2])
    value = _lowered("ldexp", tirx.ldexp(_lowered("atan2", tirx.atan2(x, y)), y))
    function = tirx.PrimFunc(buffers, tirx.BufferStore(buffers[2], value, lanes))
    inputs = [np.array(row, "float32") for row in ([1, -2, 3, 0.5], [4, 3, -2, 1], [0] * 4)]
    tensors = [tvm.runtime.tensor(row) for row in inputs]
    tvm.compile(function.with_attr("global_symbol", "main"), "llvm")(*tensors)
    expected = np.ldexp(np.arctan2(inputs[0], inputs[1]), inputs[1].astype("int32"))
    np.testing.assert_allclose(tensors[2].numpy(), expected, rtol=1e-6)
