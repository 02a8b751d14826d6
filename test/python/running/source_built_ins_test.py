"""What HIP and OpenCL source may use without declaring it gives the right values."""

import itertools
import math
import operator
import re
from fractions import Fraction

import numpy as np
import pytest

import bcresolve
from bcresolve import Source
from kernels import emulate, save
from parts import device_libraries, program, run


@pytest.fixture(scope="module", params=[None, "6.4.3"])
def resolver(request):
    """The search finds Debian's libraries first, and beside them a header that is too old."""
    folder = device_libraries(request.param or "5.2.3")
    return bcresolve.Resolver(
        device_lib_path=request.param and folder, built_in=True, environment={}
    )


TYPES = {
    "half": ("__half", np.float16),
    "float": ("float", np.float32),
    "double": ("double", np.float64),
    "short": ("short", np.int16),
    "ushort": ("unsigned short", np.uint16),
    "int": ("int", np.int32),
    "uint": ("unsigned", np.uint32),
    "ll": ("long long", np.int64),
    "ull": ("unsigned long long", np.uint64),
}


def rounded(exact, kind, direction):
    if np.issubdtype(kind, np.integer):
        return {"rd": math.floor, "ru": math.ceil, "rz": math.trunc, "rn": round}[direction](exact)
    near = kind(float(exact))
    if direction == "rz":
        direction = "rd" if exact > 0 else "ru"
    if direction == "rd" and Fraction(float(near)) > exact:
        return np.nextafter(near, kind(-np.inf))
    if direction == "ru" and Fraction(float(near)) < exact:
        return np.nextafter(near, kind(np.inf))
    return near


def inexact_values(given, made):
    if np.issubdtype(given, np.floating):
        values = [1.0001, 2.5, 2.7, 3.5]
    else:
        top = 2 ** (np.finfo(made).nmant + 1)
        values = [top + 1, top + 3, 2 * top + 1, 2 * top + 3]
    is_signed = not any(np.issubdtype(each, np.unsignedinteger) for each in (given, made))
    return np.array(values + [-each if is_signed else each for each in values], given)


INTEGERS = ["short", "ushort", "int", "uint", "ll", "ull"]
CONVERSIONS = [
    ("float", "half"),
    ("double", "float"),
    *((real, whole) for real in ("float", "double") for whole in INTEGERS[2:]),
    *(("half", whole) for whole in INTEGERS),
    *((whole, "half") for whole in INTEGERS),
    *((whole, "float") for whole in INTEGERS[2:]),
    *((whole, "double") for whole in INTEGERS[4:]),
]


@pytest.mark.parametrize(("given", "made"), CONVERSIONS)
def test_a_conversion_rounds_as_its_name_says(resolver, given, made):
    (given_c, given_kind), (made_c, made_kind) = TYPES[given], TYPES[made]
    directions = ["rd", "ru", "rz", "rn"]
    lines = "".join(
        f"out[{8 * row} + threadIdx.x] = __{given}2{made}_{direction}(in[threadIdx.x]);"
        for row, direction in enumerate(directions)
    )
    source = Source(f'extern "C" __global__ void k({given_c} *in, {made_c} *out) {{ {lines} }}')
    values, out = inexact_values(given_kind, made_kind), np.zeros((4, 8), made_kind)
    emulate(resolver.compile(source, "gfx90a"), values, out, block=8)
    assert dict(zip(directions, out.tolist())) == {
        direction: [rounded(Fraction(each), made_kind, direction) for each in values.tolist()]
        for direction in directions
    }


@pytest.mark.parametrize("relation", ["eq", "ne", "le", "ge", "lt", "gt"])
@pytest.mark.parametrize("unordered", ["", "u"])
def test_halves_compare_with_nan_as_the_name_says(resolver, relation, unordered):
    name = relation + unordered
    source = f"""extern "C" __global__ void k(__half2 *xs, __half2 *ys, float4 *out) {{
      __half2 x = xs[threadIdx.x], y = ys[threadIdx.x], both = __h{name}2(x, y);
      out[threadIdx.x] = float4(__h{name}(x.x, y.x), both.x, both.y, __hb{name}2(x, y)); }}"""
    values = np.array(list(itertools.product([1, 2, np.nan], repeat=4)), "e")
    x, y, out = values[:, :2].copy(), values[:, 2:].copy(), np.zeros((len(values), 4), "f")
    emulate(resolver.compile(Source(source), "gfx90a"), x, y, out, block=len(values))
    truth = np.where(np.isnan(x + y), bool(unordered), getattr(operator, relation)(x, y))
    assert out.tolist() == np.column_stack([truth[:, 0], truth, truth.all(axis=1)]).tolist()


def test_pairs_of_halves_are_classified_and_have_reciprocals(resolver):
    source = """extern "C" __global__ void k(__half2 *x) {
      x[0] = __hisnan2(x[0]); x[1] = h2rcp(x[1]); }"""
    x = np.array([np.nan, 3, 4, 2], "e")
    emulate(resolver.compile(Source(source), "gfx90a"), x)
    assert x.tolist() == [1, 0, 0.25, 0.5]


@pytest.mark.parametrize(
    ("call", "arguments", "expected"),
    [
        ("__hadd(int(x), int(y))", (-7, 2), -3),
        ("__rhadd(int(x), int(y))", (2**31 - 1, 2**31 - 2), 2**31 - 1),
        ("__uhadd(x, y)", (2**32 - 1, 32), 2**31 + 15),
        ("__urhadd(x, y)", (2**32 - 1, 32), 2**31 + 16),
        ("__sad(x, y, 1)", (2**31 - 1, -3), 2**31 + 3),
        ("scalblnf(x, y)", (3, 2**32 + 1), np.inf),
        ("scalbln(x, y)", (3, -(2**32)), 0),
        ("__saturatef(x) + __saturatef(y)", (np.nan, 0.25), 0.25),
        ("float(__hadd_sat(x, y)) + float(__hmul_sat(y, y))", (np.nan, 0.5), 0.25),
        ("__fsub_rn(__fmul_rn(x, x), y)", (1 + 2**-13, 1), 2**-12),
        ("__dadd_rn(__dmul_rn(x, x), y)", (1 + 2**-30, -1), 2**-29),
    ],
)
def test_an_intrinsic_that_hips_header_has_wrong(resolver, call, arguments, expected):
    source = (
        f'extern "C" __global__ void k(double *p) {{ double x = p[0], y = p[1]; *p = {call}; }}'
    )
    values = np.array(arguments, "d")
    emulate(resolver.compile(Source(source), "gfx90a"), values)
    assert values[0] == expected


def test_roots_that_promise_the_nearest_are_not_the_chips_approximations(resolver):
    """The emulator's approximations are exact, so the values alone could not tell."""

    def code_for(function, text=True):
        source = f'extern "C" __global__ void k(float *p) {{ *p = {function}(*p); }}'
        return resolver.compile(Source(source), "gfx90a", text=text)

    assert code_for("__fsqrt_rn").data.count(b"v_fma_f32") > 0
    assert b"v_rsq_f32" not in code_for("__frsqrt_rn").data
    for function, exact in [("__fsqrt_rn", 7**0.5), ("__frsqrt_rn", 7**-0.5)]:
        value = np.array([7], "f")
        emulate(code_for(function, text=False), value)
        assert value[0] == np.float32(exact)


@pytest.mark.parametrize(("name", "kind"), [("float", np.complex64), ("double", np.complex128)])
def test_complex_numbers_multiply_and_divide(resolver, name, kind):
    body = "{ z[2] = z[0] * z[1]; z[3] = z[0] / z[1]; }"
    for source in (
        Source(f'extern "C" __global__ void k(_Complex {name} *z) {body}'),
        save(
            "k.hip",
            f'#include <complex>\nextern "C" __global__ void k(std::complex<{name}> *z) {body}',
        ),
    ):
        z = np.array([1 + 2j, 3 - 4j, 0, 0], kind)
        emulate(resolver.compile(source, "gfx90a"), z)
        np.testing.assert_allclose(z[2:], [11 + 2j, -0.2 + 0.4j], rtol=1e-6)


@pytest.mark.parametrize("header", ["assert.h", "cassert"])
def test_source_in_memory_can_assert(header):
    source = Source(
        f'#include <{header}>\nextern "C" __global__ void k(int *p) {{ assert(*p > 0); *p = 7; }}'
    )
    resolver = bcresolve.Resolver(device_lib_path=device_libraries())
    checked, unchecked = (
        resolver.compile(source, "gfx90a", defines=each) for each in ([], ["NDEBUG"])
    )
    for code, given in [(checked, 1), (unchecked, 0)]:
        value = np.array([given], np.int32)
        emulate(code, value)
        assert value[0] == 7
    with pytest.raises(bcresolve.Error, match=re.escape("`*p > 0' failed")):
        emulate(checked, np.zeros(1, np.int32))


GENERIC_POINTERS = """kernel void NAME(global float *x, global atomic_int *n) {
  float cosine;
  int expected = 6;
  vstore4(vload4(0, x) * 2, 1, x);
  x[0] = sincos(x[0], &cosine) + cosine;
  atomic_fetch_add(n, 1);
  atomic_compare_exchange_strong_explicit(n, &expected, 9, memory_order_relaxed,
                                          memory_order_relaxed);
}"""


def check_generic_pointers(code, kernel):
    x, n = np.arange(8, dtype="f"), np.array([5], np.int32)
    emulate(code, x, n, kernel=kernel)
    assert (x.tolist(), n[0]) == ([1, 1, 2, 3, 0, 2, 4, 6], 9)


@pytest.mark.parametrize("standard", ["CL2.0", "CL3.0", "clc++2021"])
def test_opencls_built_ins_take_generic_pointers(resolver, standard):
    source = Source(GENERIC_POINTERS, "opencl")
    check_generic_pointers(resolver.compile(source, "gfx90a", std=standard), "NAME")


def test_two_clangs_spellings_of_a_generic_pointer_link_together():
    save("k.cl", GENERIC_POINTERS)
    for major in (19, 22):
        flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-cl-std=CL2.0"]
        flags += ["-mcode-object-version=5", f"-DNAME=k{major}", "-c", "-emit-llvm"]
        run(program(f"clang-{major}"), *flags, "k.cl", "-o", f"{major}.bc")
    code = bcresolve.compile(["19.bc", "22.bc"], "gfx90a", device_lib_path=device_libraries())
    for kernel in ("k19", "k22"):
        check_generic_pointers(code, kernel)


@pytest.mark.parametrize(
    ("target", "standard", "expected"),
    [("gfx1030", None, [200, 1]), ("gfx942", "CL3.0", [300, 0])],
)
def test_opencl_source_is_told_of_its_device(target, standard, expected):
    source = """kernel void k(global int *p) {
      p[0] = __OPENCL_VERSION__;
    #ifdef __IMAGE_SUPPORT__
      p[1] = __IMAGE_SUPPORT__;
    #endif
    }"""
    code = bcresolve.compile(
        Source(source, "opencl"), target, std=standard, device_lib_path=device_libraries()
    )
    values = np.zeros(2, np.int32)
    emulate(code, values)
    assert values.tolist() == expected
