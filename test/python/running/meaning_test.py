"""Each function keeps its meaning, whatever is linked beside it. The judge is the emulator."""

import itertools
import random
import warnings
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from bcresolve import ErrorCode
from kernels import EXHAUSTIVE, emulate, save
from parts import device_libraries

pytestmark = pytest.mark.usefixtures("rocm")

FLUSHES = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
# Each is a kernel's attributes, and the options of a link that it has been through, if any.
KINDS = {
    "plain": ("", None),
    "flushes": (FLUSHES, None),
    "wide": ('"target-features"="+wavefrontsize64"', None),
    "no_ieee": ('"amdgpu-ieee"="false"', None),
    "linked": ("", {}),
    "fast": ("", {"unsafe_math": True, "finite_only": True}),
    "linked_flushing": ("", {"daz": True}),
    "rough_sqrt": ("", {"correctly_rounded_sqrt": False}),
}


def module_of(name, **libraries):
    attributes, options = KINDS[name]
    text = f"""
declare float @__ocml_exp_f32(float)
declare float @__ocml_sqrt_f32(float)
declare i32 @__ockl_wfred_add_i32(i32)
define amdgpu_kernel void @{name}(ptr addrspace(1) %p) {attributes} {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %id
  %x = load float, ptr addrspace(1) %at
  %power = call float @llvm.pow.f32(float %x, float 3.0)
  %exp = call float @__ocml_exp_f32(float %x)
  %root = call float @__ocml_sqrt_f32(float %x)
  %lanes = call i32 @__ockl_wfred_add_i32(i32 1)
  %count = uitofp i32 %lanes to float
  %v0 = insertelement <4 x float> poison, float %power, i32 0
  %v1 = insertelement <4 x float> %v0, float %exp, i32 1
  %v2 = insertelement <4 x float> %v1, float %root, i32 2
  %v3 = insertelement <4 x float> %v2, float %count, i32 3
  store <4 x float> %v3, ptr addrspace(1) %at
  ret void
}}"""
    return text if options is None else bcresolve.link(text, "gfx1030", **options, **libraries).data


def results_of(code, kernel):
    items = np.zeros((64, 4), "f")
    items[:, 0] = [-2, -89, 1e-40, np.inf, *np.random.default_rng(1).normal(0, 30, 60)]
    emulate(code, items, kernel=kernel, block=64)
    return items


PAIRS = [
    (*pair, release) for pair in itertools.combinations(KINDS, 2) for release in ("5.2.3", "6.4.3")
]


@pytest.mark.parametrize(
    ("first", "second", "release"), PAIRS if EXHAUSTIVE else random.Random(1).sample(PAIRS, 12)
)
def test_a_kernel_computes_the_same_bits_alone_and_beside_another(first, second, release):
    libraries = {"device_lib_path": device_libraries(release)}
    modules = {name: module_of(name, **libraries) for name in (first, second)}
    for inputs in itertools.permutations(modules.values()):
        both = bcresolve.compile(list(inputs), "gfx1030", **libraries)
        for name, module in modules.items():
            alone = bcresolve.compile(module, "gfx1030", **libraries)
            assert results_of(both, name).tobytes() == results_of(alone, name).tobytes()


def test_fast_maths_flushing_and_a_wave_size_stay_with_their_own_kernels():
    code = bcresolve.compile([module_of(name) for name in KINDS], "gfx1030")
    plain = results_of(code, "plain")
    assert (plain[0, 0], plain[0, 3]) == (-8, 32)
    assert plain[1, 1] == pytest.approx(np.exp(-89.0), rel=1e-5, abs=0)
    assert results_of(code, "flushes")[1, 1] == 0
    assert results_of(code, "wide")[0, 3] == 64


@pytest.mark.parametrize("release", ["5.2.3", "6.4.3"])
def test_the_install_does_not_decide_where_a_modules_hidden_arguments_are(release):
    module = """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
      %at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
      %size = load i16, ptr addrspace(4) %at
      store i16 %size, ptr addrspace(1) %p
      ret void
    }"""
    size = np.zeros(1, "h")
    with warnings.catch_warnings(action="ignore"):
        emulate(
            bcresolve.compile(module, "gfx90a", device_lib_path=device_libraries(release)),
            size,
            block=48,
        )
    assert size[0] == 48


def test_a_helper_that_calls_a_wave_operation_runs_in_every_lane():
    module = """declare i32 @__ockl_wfred_add_i32(i32)
    define internal i32 @sum(i32 %x) noinline nounwind {
      %all = call i32 @__ockl_wfred_add_i32(i32 %x)
      ret i32 %all
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %total = call i32 @sum(i32 %id)
      %is_first = icmp eq i32 %id, 0
      br i1 %is_first, label %first, label %end
    first:
      store i32 %total, ptr addrspace(1) %p
      br label %end
    end:
      ret void
    }"""
    total = np.zeros(1, "i")
    emulate(bcresolve.compile(module, "gfx90a"), total, block=64)
    assert total[0] == 2016


def refusal(inputs, target="gfx90a", **options):
    with pytest.raises(bcresolve.Error) as caught:
        bcresolve.compile(inputs, target, **options)
    return caught.value


def test_a_layout_that_would_move_a_field_is_refused():
    module = """target datalayout = "e-i64:64-i128:128-A5-G1"
    define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %at = getelementptr {i64, TYPE}, ptr addrspace(1) %p, i32 0, i32 1
      store TYPE 7, ptr addrspace(1) %at
      ret void
    }"""
    assert "i128" in str(refusal(module.replace("TYPE", "i128")))
    fields = np.zeros(2, "q")
    emulate(bcresolve.compile(module.replace("TYPE", "i64"), "gfx90a"), fields)
    assert list(fields) == [0, 7]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "declare i32 @f()\ndefine i32 @g() { %x = call i32 @f()\nret i32 %x }",
            "define i64 @f() { ret i64 1 }",
        ),
        (
            "@f = external addrspace(1) global i64\n"
            "define i64 @g() { %x = load i64, ptr addrspace(1) @f\nret i64 %x }",
            "@f = addrspace(1) global i32 1",
        ),
    ],
)
def test_inputs_must_agree_on_a_symbols_type_and_size(first, second):
    error = refusal([Path(save("a.ll", first)), Path(save("b.ll", second))])
    assert error.code is ErrorCode.CONFLICT
    assert all(name in str(error) for name in ("a.ll", "b.ll"))


def test_only_ockls_ids_may_be_declared_narrower():
    module = """declare i32 @NAME(TYPE)
    define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %x = call i32 @NAME(TYPE 0)
      store i32 %x, ptr addrspace(1) %p
      ret void
    }"""
    size = np.zeros(1, "i")
    of_ids = module.replace("NAME", "__ockl_get_local_size").replace("TYPE", "i32")
    emulate(bcresolve.compile(of_ids, "gfx90a"), size, block=5)
    assert size[0] == 5
    assert "wrong type" in str(
        refusal(module.replace("NAME", "__ockl_clz_u64").replace("TYPE", "i64"))
    )


HEAP = """declare ptr @malloc(i64)
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %block = call ptr @malloc(i64 100)
  store volatile i32 7, ptr %block
  %x = load volatile i32, ptr %block
  store i32 %x, ptr addrspace(1) %p
  ret void
}"""


@pytest.mark.parametrize("release", ["5.2.3", "6.4.3", "7.1", "10.1"])
@pytest.mark.filterwarnings("ignore:the runtime of")
def test_each_releases_heap_works_on_the_emulator(release):
    out = np.zeros(1, "i")
    code = bcresolve.compile(
        HEAP, "gfx90a", device_lib_path=device_libraries(release), code_object_version=5
    )
    emulate(code, out, grid=8, block=200)
    assert out[0] == 7


@pytest.mark.parametrize(
    ("version", "suits"), [("6.3.42134", False), ("7.2.1", False), ("7.16.0", True)]
)
def test_a_heap_that_the_machines_hip_cannot_set_up_is_not_linked(
    sysroot, rocm, monkeypatch, version, suits
):
    (sysroot / "opt/rocm/lib").mkdir()
    (sysroot / "opt/rocm/lib/libamdhip64.so").symlink_to(
        Path(save(f"libamdhip64.so.{version}", "")).absolute()
    )
    newest = device_libraries("10.1")
    if not suits:
        assert f"HIP {version[:3]}" in str(refusal(HEAP, device_lib_path=newest))
    monkeypatch.setenv("HIP_DEVICE_LIB_PATH", str(newest))
    with warnings.catch_warnings(action="ignore"):
        assert bcresolve.compile(HEAP, "gfx90a").plan.directory == (newest if suits else rocm)
    assert bcresolve.compile(module_of("plain"), "gfx90a").plan.directory == newest
