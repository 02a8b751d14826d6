"""Every kernel that is given out can run, and LLVM's known faults are cured or refused."""

import math
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import bcresolve
from kernels import clang_hip, emulate, function_calling, kernel_calling, save
from parts import device_libraries, program, run

pytestmark = pytest.mark.usefixtures("rocm")

UNLINKED = ("--offload-arch=gfx90a", "-nogpulib", "-c", "-emit-llvm")


def assembled(text, target):
    run(
        program("clang-22"),
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={target}",
        "-c",
        save("k.s", text),
        "-o",
        "k.o",
    )
    return Path("k.o")


def test_a_quick_kernel_with_an_indirect_call_covers_its_library_functions():
    source = """extern "C" __device__ double __ocml_tgamma_f64(double);
      __device__ double negate(double x) { return -x; }
      __device__ double halve(double x) { return x / 2; }
      __device__ double (*choices[])(double) = {negate, halve};
      extern "C" __global__ void k(double *p, int i) { *p = choices[i](__ocml_tgamma_f64(*p)); }"""
    x = np.array([5.0])
    emulate(bcresolve.compile(Path(clang_hip(source, "k.bc", *UNLINKED)), quick=True), x, 1)
    assert x[0] == pytest.approx(12, rel=1e-14)


def test_a_quick_kernel_that_is_flattened_keeps_its_calls():
    source = """extern "C" __device__ float __ocml_sin_f32(float);
      extern "C" __global__ __attribute__((flatten))
      void k(float *p) { *p = __ocml_sin_f32(*p); }"""
    x = np.ones(1, "f")
    emulate(bcresolve.compile(Path(clang_hip(source, "k.bc", *UNLINKED)), quick=True), x)
    assert x[0] == np.float32(math.sin(1))


def test_a_quick_kernel_that_would_not_fit_its_group_is_compiled_again():
    module = kernel_calling(
        "__ocml_tgamma_f64", "double", extra='"amdgpu-flat-work-group-size"="1024,1024"'
    )
    module = module.replace("ret void", 'call void asm sideeffect "", "~{a63}"()\nret void')
    code = bcresolve.compile(module, "gfx90a", quick=True).data
    assert bcresolve.inspect(code, "gfx90a").kernels[0].vgprs <= 128


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"\ts_endpgm", "v_mov_b32 v99, 0\ns_endpgm", "more registers than its descriptor"),
        (r"(amdhsa_next_free_vgpr) .*", r"\1 200", "only 512 fit"),
    ],
)
def test_an_objects_kernel_is_checked_too(pattern, replacement, cause):
    text = bcresolve.compile(kernel_calling("__ocml_sin_f32"), "gfx90a", text=True).data.decode()
    bcresolve.compile(assembled(text, "gfx90a"))
    with pytest.raises(bcresolve.Error, match=cause):
        bcresolve.compile(assembled(re.sub(pattern, replacement, text), "gfx90a"))


def test_a_kernel_with_no_instructions_is_refused():
    with pytest.raises(bcresolve.Error, match="k has no instructions"):
        bcresolve.compile("define amdgpu_kernel void @k() { unreachable }", "gfx90a")


def test_an_object_whose_registers_cannot_be_counted_is_refused():
    libraries = {"device_lib_path": device_libraries("10.1")}
    helper = function_calling("helper", "llvm.fabs.f32")
    text = bcresolve.compile(helper, "gfx1250", text=True, **libraries).data.decode()
    text = text.replace("\ts_set_pc_i64", "s_set_vgpr_msb 64\nv_mov_b32 v9, 0\ns_set_pc_i64")
    with pytest.raises(bcresolve.Error, match="more than 256 vector registers"):
        bcresolve.compile([kernel_calling("helper"), assembled(text, "gfx1250")], **libraries)


@pytest.mark.parametrize("level", [0, 3])
@pytest.mark.parametrize("target", ["gfx1100", "gfx1103"])
def test_code_after_a_bounds_check_is_whole_on_gfx11(target, level):
    module = """define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %index) {
      %is_beyond = icmp ugt i64 %index, 3
      br i1 %is_beyond, label %trap, label %store
    trap:
      call void @llvm.trap()
      unreachable
    store:
      %at = getelementptr double, ptr addrspace(1) %p, i64 %index
      store double 2.5, ptr addrspace(1) %at
      ret void
    }"""
    code, x = bcresolve.compile(module, target, opt_level=level), np.zeros(4)
    emulate(code, x, 2)
    assert list(x) == [0, 0, 2.5, 0]
    with pytest.raises(bcresolve.Error, match="a trap"):
        emulate(code, x, 4)


SANITIZED = """@tile = internal addrspace(3) global [64 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %index) sanitize_address {
  CALL
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  %x = load volatile i32, ptr addrspace(3) %at
  store i32 %x, ptr addrspace(1) %p
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nosanitize_address", i32 1}"""


@pytest.mark.parametrize(
    "call",
    [
        "memset(ptr addrspace(3) @tile, i8 1, i32 256, i1 0)",
        "memcpy(ptr addrspace(3) @tile, ptr addrspace(1) %p, i32 256, i1 0)",
    ],
)
def test_under_the_sanitizer_nothing_is_written_to_the_lds_that_has_moved(call):
    module = SANITIZED.replace("CALL", f"call void @llvm.{call}")
    text = bcresolve.compile(module, "gfx90a:xnack+", asan=True, text=True).data.decode()
    # The one that is left stores the address of the new place.
    assert re.findall(r"ds_write\w+", text.split("\nk:")[1].split(".Lfunc_end")[0]) == [
        "ds_write_b64"
    ]


def test_under_the_sanitizer_another_access_to_lds_is_refused():
    call = "%old = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) @tile, i1 1)"
    with pytest.raises(bcresolve.Error, match=r"reaches LDS through llvm\.amdgcn\.ds\.append"):
        bcresolve.compile(SANITIZED.replace("CALL", call), "gfx90a:xnack+", asan=True)


def test_the_old_attribute_for_float_atomics_gives_the_hardwares_add():
    module = """define amdgpu_kernel void @k(ptr addrspace(1) %p, float %x)
        "amdgpu-unsafe-fp-atomics"="true" {
      %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic
      ret void
    }"""
    assert b"global_atomic_add_f32" in bcresolve.compile(module, "gfx90a", text=True).data
    total = np.zeros(1, "f")
    emulate(bcresolve.compile(module, "gfx90a"), total, 0.5, grid=4, block=100)
    assert total[0] == 200


@pytest.mark.filterwarnings("ignore:the output is LLVM")
def test_a_link_for_llvm_15_rounds_to_the_right_zero():
    options = {"llvm_major": 15, "device_lib_path": device_libraries("5.2.3"), "text": True}
    text = bcresolve.link(kernel_calling("llvm.round.f32"), "gfx90a", **options).data.decode()
    # LLVM 15 reads neither of LLVM 22's layout and attributes.
    save("k.ll", re.sub(r"(?m)^(attributes|target datalayout).*| #\d+", "", text))
    run(program("llc-15"), "-mcpu=gfx90a", "-filetype=obj", "k.ll", "-o", "k.o")
    x = np.array([-0.25], "f")
    emulate(bcresolve.compile(Path("k.o")), x)
    assert x.tobytes() == np.float32(-0.0).tobytes()


def test_the_remainder_of_two_bfloats_is_exact():
    module = kernel_calling("f", "bfloat").replace(
        "call bfloat @f(bfloat %x)", "frem bfloat %x, 3.0"
    )
    x = np.array([2.0**100], ml_dtypes.bfloat16)
    emulate(bcresolve.compile(module, "gfx90a"), x)
    assert x[0] == 1


@pytest.mark.parametrize("target", ["gfx906", "gfx1100"])
def test_a_store_of_one_channel_is_not_taken_for_four(target):
    module = """declare void @llvm.amdgcn.image.store.1d.f32.i32(
        float, i32, i32, <8 x i32>, i32, i32)
      define amdgpu_kernel void @k(<8 x i32> %image) {
        %x = call float asm "v_mov_b32 $0, 0", "={v7}"()
        call void @llvm.amdgcn.image.store.1d.f32.i32(
          float %x, i32 15, i32 0, <8 x i32> %image, i32 0, i32 0)
        ret void }"""
    assert bcresolve.compile(module, target).kernels[0].vgprs == 8
