"""`launch`, on the emulator, and through real HIP on the mock driver. Never on a GPU."""

import struct
import sys
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from bcresolve import ErrorCode
from kernels import emulate, hip_code, kernel_calling, save
from parts import SOURCE, device_libraries, hip_library, mock_gpu, program, run

SCALE = "__global__ void k(float *p, float by, int n) { if (ID < n) p[ID] *= by; }"


def opencl(source, target, *options):
    clang = (program("clang-22"), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-cl-std=CL2.0")
    libraries = f"--rocm-device-lib-path={device_libraries()}"
    run(*clang, libraries, *options, save("k.cl", source), "-o", "k.co")
    return Path("k.co")


def test_an_output_bytes_a_path_and_a_bundle_are_all_code():
    module = kernel_calling("__ocml_sin_f32")
    output = bcresolve.compile(module, "MI300X", built_in=True)
    bundle = bcresolve.compile(module, ["gfx701", "gfx1100"], built_in=True)
    for code in (output, output.data, Path(save("k.co", output.data)), bundle):
        x = np.ones(1, "f")
        result = bcresolve.launch(code, "k", grid=1, block=1, args=[x])
        assert (result.device, x[0]) == ("emulator", np.float32(np.sin(1.0)))
        assert 10 < result.instructions < 200


@pytest.mark.parametrize("version", [4, 5, 6])
@pytest.mark.parametrize("target", ["gfx803", "gfx90a", "gfx1030", "gfx1201"])
def test_the_hidden_arguments_describe_the_grid(target, version):
    source = """kernel void k(global int *p) {
      global int *own = p + 3 * get_global_linear_id();
      own[0] = get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);
      own[1] = get_group_id(0) + 10 * get_group_id(1) + 100 * get_group_id(2);
      own[2] = get_num_groups(0) + 10 * get_global_size(1) + 100 * get_local_size(2); }"""
    code = opencl(source, target, f"-mcode-object-version={version}")
    out = np.zeros((8, 9, 10, 3), "i")
    emulate(code, out, grid=(2, 3, 2), block=(5, 3, 4))
    z, y, x = np.indices(out.shape[:3])
    assert (out[..., 0] == x % 5 + y % 3 * 10 + z % 4 * 100).all()
    assert (out[..., 1] == x // 5 + y // 3 * 10 + z // 4 * 100).all()
    assert (out[..., 2] == 492).all()


def test_scalars_take_their_parameters_types():
    source = """struct Pair { char tag; double value; };
      __global__ void k(double *p, char a, long b, float c, double d, _Float16 e, Pair f) {
        p[0] = a; p[1] = b; p[2] = c; p[3] = d; p[4] = e; p[5] = f.tag + f.value; }"""
    out = np.zeros(6)
    emulate(
        hip_code(source), out, -3, -(2**40), 0.5, 0.1, np.float16(2), struct.pack("bd", 1, 0.25)
    )
    assert list(out) == [-3, -(2**40), 0.5, 0.1, 2, 1.25]


def test_two_views_of_one_array_stay_one_buffer():
    x = np.arange(4, dtype="i")
    emulate(hip_code("__global__ void k(int *a, int *b) { *b = 9; a[0] = a[2]; }"), x, x[2:])
    assert list(x) == [9, 1, 9, 3]


@pytest.mark.parametrize(
    ("args", "options", "cause"),
    [
        ((1.0,), {}, "takes 3"),
        ((1.0, 2**32), {}, "argument 3"),
        ((np.ones(2), 1), {}, "argument 2"),
        ((1.0, 1), {"block": 2048}, "1024"),
        ((1.0, 1), {"grid": 0}, "grid"),
        ((1.0, 1), {"kernel": "kk"}, "kk"),
        ((1.0, 1), {"shared_bytes": 1 << 20}, "LDS"),
    ],
)
def test_a_launch_that_does_not_suit_the_kernel_is_refused(args, options, cause):
    with pytest.raises(bcresolve.Error, match=cause):
        emulate(hip_code(SCALE), np.ones(4, "f"), *args, **options)


@pytest.mark.parametrize("target", ["gfx906", "gfx1100"])
def test_printf_and_the_heap(target):
    source = """int printf(const char *, ...); void *malloc(unsigned long); void free(void *);
      __attribute__((amdgpu_kernel)) void k(int n) {
        volatile int *p = malloc(4 * n);
        p[n - 1] = n;
        printf("%d %.2f %s\\n", p[n - 1], n / 4.0, "done");
        free((void *)p); }"""
    clang = (program("clang-22"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-c", "-emit-llvm")
    run(*clang, save("k.c", source), "-o", "k.bc")
    code = bcresolve.compile(Path("k.bc"), target, built_in=True)
    assert emulate(code, 5, grid=2, block=3).output == "5 1.25 done\n" * 6
    source = 'kernel void k(int n) { printf("%d: %v2hlf\\n", n, (float2)(1, 2)); }'
    module = opencl(source, target, "-c", "-emit-llvm", "-nogpulib")
    assert emulate(bcresolve.compile(module, built_in=True), 5).output == "5: 1.000000,2.000000\n"


@pytest.mark.parametrize("wave", [32, 64])
@pytest.mark.parametrize("target", ["gfx1030", "gfx1100", "gfx1201"])
def test_scans_atomics_and_barriers_in_each_wave_size(target, wave):
    source = """kernel void k(global int *p, global int *total) {
      size_t i = get_global_id(0);
      atomic_add(total, p[i]);
      p[i] = work_group_scan_inclusive_add(p[i]); }"""
    code = opencl(source, target, *["-mwavefrontsize64"] * (wave == 64))
    x, total = np.arange(600, dtype="i").reshape(3, 200), np.zeros(1, "i")
    expected = x.cumsum(1)
    emulate(code, x, total, grid=3, block=200)
    assert (x == expected).all()
    assert total[0] == 599 * 300


def test_with_no_gpu_asking_for_one_is_an_error():
    args = [np.ones(4, "f"), 2.0, 4]
    with pytest.raises(bcresolve.Error) as caught:
        bcresolve.launch(hip_code(SCALE), "k", grid=1, block=4, args=args, device="gpu")
    assert caught.value.code in (ErrorCode.NOT_FOUND, ErrorCode.NO_TARGET)


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
def test_hip_is_chosen_where_it_has_a_gpu_that_suits(target):
    script = f"""import bcresolve, numpy
x = numpy.arange(4, dtype="f")
result = bcresolve.launch(open("k.co", "rb").read(), "k", grid=1, block=4, args=[x, 2.0, 3],
    hip_library="{hip_library()}")
print(result.device, *x)"""
    hip_code(SCALE, "gfx90a")
    device = "gpu" if target == "gfx90a" else "emulator"
    assert (
        run(sys.executable, "-c", script, variables=mock_gpu(target)).stdout
        == f"{device} 0.0 2.0 4.0 3.0\n"
    )


@pytest.mark.parametrize("target", ["gfx906", "gfx942", "gfx1030", "gfx1201"])
def test_hips_own_kernels_copy_and_fill_on_the_mock(target):
    script = f"""from ctypes import *
hip, size = CDLL("{hip_library()}"), 100_003
import numpy  # After HIP, which needs a newer C++ library.
a, b, free, total = c_void_p(), c_void_p(), c_size_t(), c_size_t()
x, y = numpy.random.default_rng(1).integers(0, 256, size, "u1"), numpy.zeros(size, "u1")
calls = [
    hip.hipMalloc(byref(a), c_size_t(size)), hip.hipMalloc(byref(b), c_size_t(size)),
    hip.hipMemcpyHtoD(a, c_void_p(x.ctypes.data), c_size_t(size)),
    hip.hipMemset(b, 7, c_size_t(size)),
    hip.hipMemcpyDtoD(c_void_p(b.value + 1), c_void_p(a.value + 2), c_size_t(size - 5)),
    hip.hipMemcpyDtoH(c_void_p(y.ctypes.data), b, c_size_t(size)),
    hip.hipMemGetInfo(byref(free), byref(total))]
assert not any(calls), calls
assert list(y) == [7, *x[2:-3], 7, 7, 7, 7]
assert 0 < free.value <= total.value"""
    run(sys.executable, "-c", script, variables=mock_gpu(target))


def test_the_manuals_example(rocm):
    example = SOURCE / "docs/examples/run.py"
    printed = run(sys.executable, example, SOURCE / "test/inputs/exp.ll", "MI300X").stdout
    assert printed == "on the emulator: 1 2.71828 7.38906 20.0855\n"
