"""From the same source, our code and AMD's compilers' have the same kernels and values."""

import sys

import numpy as np
import pytest

import bcresolve
from kernels import EXHAUSTIVE, emulate, save
from parts import BUILD, INPUTS, SOURCE, device_libraries, hip_library

sys.path.insert(0, str(SOURCE / "test/benchmark"))
import compilers

LANES = 256
# Each makes y of x, which is in [0.5, 4), and of i, the work-item. After it comes its limit in ULP.
HIP = {
    "y = sinf(x) + 2": 4,
    "y = tanf(x)": 5,
    "y = expf(x)": 3,
    "y = powf(x, 1.7f)": 16,
    "y = erff(x)": 16,
    "y = tgammaf(x)": 16,
    "y = rsqrtf(x)": 2,
    "y = 1 / x + sqrtf(x)": 0,
    "y = log((double)x) * cos((double)x)": 1,
    "float s, c; sincosf(x, &s, &c); y = s * s": 8,
    "y = __half2float(__hmul(__float2half(x), __float2half(x)))": 0,
    "y = __low2float(__hfma2(__float2half2_rn(x), __float2half2_rn(3), __float2half2_rn(1)))": 0,
    "y = hip_bfloat16(x)": 0,
    "y = __popc(i) + __clz(i + 1) + (__brev(i) >> 24) + __mul24(i, 5)": 0,
    "y = __shfl_xor(x, 5) + __shfl_up(x, 1)": 0,
    "y = __popcll(__ballot(x > 2)) + __all(x > 1) + __any(x > 3.9f)": 0,
    "y = __syncthreads_count(x > 2)": 0,
    "__shared__ float s[256]; s[i] = x; __syncthreads(); y = s[255 - i]": 0,
    "__shared__ int n; n = 0; __syncthreads(); atomicAdd(&n, i); __syncthreads(); y = n": 0,
    "float4 v = make_float4(x, 1, 2, 3) * 2; y = v.x + v.w": 0,
    "y = hipCabsf(hipCmulf(make_hipFloatComplex(x, 1), make_hipFloatComplex(2, x)))": 4,
    "y = blockDim.x * 3 + gridDim.x + warpSize + cooperative_groups::this_thread_block().size()": 0,
    "auto twice = [&](auto v) { return v + v; }; y = twice(x) + twice(i)": 0,
}
OPENCL = {
    "y = sin(x) + 2": 4,
    "y = pow(x, 1.7f)": 16,
    "y = tanh(x)": 5,
    "y = hypot(x, 2.0f)": 4,
    "y = clamp(x, 1.0f, 3.0f) + step(2.0f, x)": 0,
    "y = length((float4)(x, 1, 2, 3))": 4,
    "y = convert_uchar_sat_rte(x * 90) + popcount(i) + rotate((uchar)i, (uchar)3)": 0,
    "y = get_global_size(0) + get_num_groups(0) + get_work_dim()": 0,
    "local float s[256]; s[i] = x; barrier(CLK_LOCAL_MEM_FENCE); y = s[255 - i]": 0,
    "y = vload4(i / 4, in).z": 0,
}
SHARED = "using A = rocprim::{}; __shared__ A::storage_type s; int v = x * 1000; {}; y = v"
ROCPRIM = {
    SHARED.format("block_reduce<int, 256>", "A().reduce(v, v, s); v *= i == 0"): (
        lambda v: v.sum() * (np.arange(LANES) == 0)
    ),
    SHARED.format("block_scan<int, 256>", "A().inclusive_scan(v, v, s)"): np.cumsum,
    SHARED.format("block_sort<int, 256>", "A().sort(v, s)"): np.sort,
    SHARED.format(
        "block_radix_sort<int, 256, 1>", "int a[] = {v}; A().sort(a, s); v = *a"
    ): np.sort,
}
ROCPRIM_HEADERS = "".join(
    f"#include <rocprim/block/block_{name}.hpp>\n"
    for name in ("reduce", "scan", "sort", "radix_sort")
)
# What one function of rocPRIM's for the host needs. As with hipRTC, HIP's host API is not declared.
HOST_API = """#include <algorithm>
enum hipError_t { hipSuccess };
struct hipDeviceProp_t { int warpSize; };
hipError_t hipGetDevice(int *), hipGetDeviceProperties(hipDeviceProp_t *, int);
"""

# The usual headers here are those of HIP 5.2, and comgr's libraries no longer have this.
OLD_FENCE = """extern "C" __device__ void __atomic_work_item_fence(unsigned, __memory_order,
  __memory_scope) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }"""


def kernels_of(bodies, language):
    head, index = {
        "hip": ('extern "C" __global__ void k{}(const float *in, float *out)', "threadIdx.x"),
        "opencl": (
            "kernel void k{}(global const float *in, global float *out)",
            "get_global_id(0)",
        ),
    }[language]
    return "".join(
        f"{head.format(number)} {{ int i = {index}; float x = in[i], y; {body}; out[i] = y; }}\n"
        for number, body in enumerate(bodies)
    )


@pytest.fixture(params=["gfx90a", "gfx1100", "gfx942"][: 3 if EXHAUSTIVE else 2])
def places(request, tmp_path):
    hip_library()
    return compilers.Places(BUILD, tmp_path, request.param)


def ours(source, places):
    return bcresolve.compile(source, places.target, device_lib_path=device_libraries(), strict=True)


def check_same_interface(first, second, target):
    def interface(code):
        return {
            kernel.name: [each for each in kernel.arguments if not each.kind.startswith("hidden")]
            for kernel in bcresolve.inspect(code, target).kernels
        }

    assert interface(first) == interface(second) != {}


X = np.random.default_rng(1).uniform(0.5, 4, LANES).astype("f")


def values_of(code, number):
    out = np.full(LANES, np.nan, "f")
    emulate(code, X, out, kernel=f"k{number}", block=LANES)
    assert not np.isnan(out).any()
    return out


@pytest.mark.parametrize(("language", "bodies"), [("hip", HIP), ("opencl", OPENCL)])
def test_small_kernels(places, language, bodies):
    text = kernels_of(bodies, language)
    peer = compilers.hiprtc if language == "hip" else compilers.comgr_source
    mine, theirs = ours(bcresolve.Source(text, language), places).data, peer(places)(text.encode())
    check_same_interface(mine, theirs, places.target)
    for number, (body, limit) in enumerate(bodies.items()):
        first, second = (values_of(each, number).view(np.int32) for each in (mine, theirs))
        assert np.abs(first - second).max() <= limit, body


def test_attention(places):
    path = INPUTS / "attention.hip"
    mine, theirs = ours(path, places).data, compilers.hiprtc(places)(path.read_bytes())
    check_same_interface(mine, theirs, places.target)
    q, k, v = np.random.default_rng(1).standard_normal((3, 64, 32)).astype(np.float16)
    weights = np.exp(q.astype(float) @ k.T / 4)
    for code in (mine, theirs):
        out = np.zeros_like(q)
        emulate(code, q, k, v, out, np.zeros(64, "f"), 64, 0.25, kernel="attention", block=64)
        np.testing.assert_allclose(out, weights @ v / weights.sum(1, keepdims=True), atol=2e-3)


def test_rocprim(tmp_path):
    """hipRTC cannot include the standard headers, so comgr has HIP's usual ones."""
    hip_library()
    places = compilers.Places(BUILD, tmp_path)
    text = ROCPRIM_HEADERS + kernels_of(ROCPRIM, "hip")
    mine = ours(save("k.hip", HOST_API + text), places).data
    options = ["-D__HIP_PLATFORM_AMD__", "-include", "__clang_hip_runtime_wrapper.h", "-std=c++17"]
    theirs = compilers.comgr_source(places, "hip", options)((text + OLD_FENCE).encode())
    check_same_interface(mine, theirs, places.target)
    for number, expected in enumerate(ROCPRIM.values()):
        for code in (mine, theirs):
            assert (values_of(code, number) == expected((X * 1000).astype(int))).all()
