"""The real TVM from PyPI. Nothing here runs on a GPU."""

import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T
from tvm.support import rocm as stock

import bcresolve.tvm
from code_objects import check_code_object, load_in_hip
from kernels import command, emulate, save
from parts import SOURCE, device_libraries, program, run

EXAMPLE = SOURCE / "docs/examples/tvm_kernel.py"
RETIRED_FILES = [
    f"oclc_{switch}_{state}.bc"
    for switch in ("daz_opt", "correctly_rounded_sqrt")
    for state in ("on", "off")
]

# Functions that return the constants that were linked, so that TVM's optimised IR shows them.
PROBES = """
@__oclc_ISA_version = external addrspace(4) constant i32
@__oclc_wavefrontsize64 = external addrspace(4) constant i8
@__oclc_ABI_version = external addrspace(4) constant i32
""" + "".join(
    f"define {kind} @probe_{name}() {{\n"
    f"  %value = load {kind}, ptr addrspace(4) @__oclc_{name}\n  ret {kind} %value\n}}\n"
    for name, kind in [("ISA_version", "i32"), ("wavefrontsize64", "i8"), ("ABI_version", "i32")]
)


def kernel_calling(function, dtype="float32"):
    @T.prim_func(s_tir=True)
    def call(x: T.Buffer((256,), dtype)):
        for i in T.thread_binding(256, thread="threadIdx.x"):
            x[i] = T.call_pure_extern(dtype, function, x[i])

    return call


SINE = kernel_calling("__ocml_sin_f32")


def use_stock_callbacks():
    tvm.register_global_func("target.build.rocm", bcresolve.tvm._stock_build, override=True)
    tvm.register_global_func(
        "tvm_callback_rocm_bitcode_path", stock.callback_rocm_bitcode_path, override=True
    )
    tvm.register_global_func("tvm_callback_rocm_link", stock.callback_rocm_link, override=True)


def linked_constants(target):
    probes = Path("probes.ll").absolute()
    probes.write_text(PROBES)
    paths = [str(probes), *tvm.get_global_func("tvm_callback_rocm_bitcode_path")()]
    tvm.register_global_func("tvm_callback_rocm_bitcode_path", lambda: paths, override=True)
    [module] = tvm.compile(SINE, target).mod.imports
    found = re.findall(r"@probe_(\w+)\(.*\n\s*ret \w+ (\d+)", module.inspect_source("llvm"))
    return {name: int(value) for name, value in found}


@pytest.mark.parametrize(("target", "wave_size"), [("gfx90a", 64), ("gfx1100", 32)])
def test_the_example_needs_no_other_program_and_hip_loads_its_output(rocm, target, wave_size):
    run(sys.executable, EXAMPLE, target, "k.hsaco", variables={"PATH": "/nowhere"})
    check_code_object("k.hsaco", target, wave_size, version=5)
    load_in_hip("k.hsaco", "sine_kernel", gpu=target)
    assert (
        "hipModuleLoadData gave" in load_in_hip("k.hsaco", "sine_kernel", "gfx906", status=1).stderr
    )


@pytest.mark.parametrize(
    ("target", "options", "wave_size", "version"),
    [
        ("gfx90a", {}, 64, 5),
        ("gfx1100", {}, 32, 5),
        ("gfx1100", {"wave_size": 64, "code_object_version": 6}, 64, 6),
    ],
)
def test_the_options_reach_the_code(rocm, target, options, wave_size, version):
    adapter = bcresolve.tvm.install(target, **options)
    assert adapter.wave_size == wave_size
    # On gfx11, the instruction that TVM shuffles with reaches 32 lanes even in a wave of 64.
    assert adapter.target.attrs["thread_warp_size"] == (64 if target == "gfx90a" else 32)
    [module] = tvm.compile(SINE, adapter.target).mod.imports
    assert all("placeholders" in module.inspect_source(form) for form in ("llvm", "asm"))
    x = np.linspace(0, 9, 256, dtype="f")
    emulate(adapter.last_code_object, y := x.copy(), kernel="call_kernel", block=256)
    np.testing.assert_allclose(y, np.sin(x), atol=1e-6)
    Path("k.hsaco").write_bytes(adapter.last_code_object)
    check_code_object("k.hsaco", target, wave_size, version)


# TVM's own link callback leaves a file open.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_stock_tvm_links_the_constants_of_another_gpu(rocm, monkeypatch):
    program("ld.lld-22")
    monkeypatch.setenv("ROCM_PATH", str(rocm.parents[1]))
    use_stock_callbacks()
    constants = linked_constants(tvm.target.Target({"kind": "rocm", "mcpu": "gfx1100"}))
    assert (constants["ISA_version"], constants["wavefrontsize64"]) == (8003, 1)


def test_without_the_retired_files_stock_tvm_fails_and_the_adapter_works(rocm, monkeypatch):
    for name in RETIRED_FILES:
        (rocm / name).unlink()
    monkeypatch.setenv("ROCM_PATH", str(rocm.parents[1]))
    use_stock_callbacks()
    with pytest.raises(RuntimeError, match="could not find bitcode oclc_daz_opt_on"):
        tvm.compile(SINE, tvm.target.Target({"kind": "rocm", "mcpu": "gfx90a"}))

    adapter = bcresolve.tvm.install("gfx90a")
    tvm.compile(kernel_calling("__ocml_sqrt_f32"), adapter.target)
    Path("k.hsaco").write_bytes(adapter.last_code_object)
    check_code_object("k.hsaco", "gfx90a", wave_size=64, version=5)
    load_in_hip("k.hsaco", "call_kernel", gpu="gfx90a")


def test_an_old_rocm_gets_a_code_object_version_that_its_runtime_loads():
    adapter = bcresolve.tvm.install("gfx90a:xnack-", device_lib_path=device_libraries("5.2.3"))
    tvm.compile(SINE, adapter.target)
    Path("k.hsaco").write_bytes(adapter.last_code_object)
    check_code_object("k.hsaco", "gfx90a", wave_size=64, version=4)
    assert b"gfx90a:xnack-" in adapter.last_code_object


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ({"mcpu": "gfx1030"}, "gfx1030"),
        ({"mcpu": "gfx1100", "mattr": ["+wavefrontsize64"]}, "wave size 64, not 32"),
    ],
)
def test_compiling_for_another_target_is_refused(rocm, target, problem):
    bcresolve.tvm.install("gfx1100")
    with pytest.raises(RuntimeError, match=problem):
        tvm.compile(SINE, tvm.target.Target({"kind": "rocm", **target}))


def test_an_undefined_symbol_is_named(rocm):
    target = bcresolve.tvm.install("gfx90a").target
    with pytest.raises(RuntimeError, match="undefined symbol __ocml_sinn_f32"):
        tvm.compile(kernel_calling("__ocml_sinn_f32"), target)


@pytest.mark.parametrize("release", ["5.2.3", "6.4.3", "10.1"])
def test_a_kernel_gets_what_it_uses_of_ockl_and_no_more(release):
    adapter = bcresolve.tvm.install("gfx90a", device_lib_path=device_libraries(release))
    kernel = kernel_calling("__ockl_popcount_u32", "int32")
    tvm.compile(kernel, adapter.target)
    emulate(adapter.last_code_object, x := np.full(256, 0x7F, "i"), kernel="call_kernel", block=256)
    assert set(x) == {7}
    assert b"__ockl" not in adapter.last_code_object


def test_the_heap_is_linked(rocm):
    adapter = bcresolve.tvm.install("gfx90a")
    tvm.compile(kernel_calling("__ockl_dm_alloc", "int64"), adapter.target)
    assert b"hidden_hostcall_buffer" in adapter.last_code_object


def test_a_sum_over_64_threads_shuffles_within_32_lanes_on_gfx11(rocm):
    def shuffles(target, **options):
        x = tvm.te.placeholder((64,), "float32", "x")
        k = tvm.te.reduce_axis((0, 64))
        total = tvm.te.compute((1,), lambda _: tvm.te.sum(x[k], axis=k), name="total")
        schedule = tvm.s_tir.Schedule(tvm.te.create_prim_func([x, total]))
        outer, inner = schedule.get_loops(schedule.get_sblock("total"))
        schedule.bind(outer, "blockIdx.x")
        schedule.bind(inner, "threadIdx.x")
        adapter = bcresolve.tvm.install(target, **options)
        tvm.compile(schedule.mod, adapter.target)
        return adapter.last_ir

    # The two halves of the wave must meet in shared memory instead.
    assert "addrspace(3)" in shuffles("gfx1100", wave_size=64)
    assert "addrspace(3)" not in shuffles("gfx90a")


@pytest.mark.usefixtures("rocm")
def test_the_python_in_the_manual_prints_what_it_shows(capsys):
    pages = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
    snippets = re.findall(r"(?s)```python\n(.*?)```", "".join(each.read_text() for each in pages))
    Path("test").symlink_to(SOURCE / "test")
    names = {"tvm": tvm, "module": SINE}
    with warnings.catch_warnings():
        # The machine's HIP may be older than these libraries.
        warnings.simplefilter("ignore", bcresolve.BcresolveWarning)
        for snippet in snippets:
            exec(snippet, names)
            assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", snippet)
    assert len(snippets) == 4
    assert names["target"].attrs["thread_warp_size"] == 32
    assert names["executable"] is not None


@pytest.mark.usefixtures("rocm")
def test_ocml_serves_float64():
    adapter = bcresolve.tvm.install("gfx90a")
    tvm.compile(kernel_calling("__ocml_exp_f64", "float64"), adapter.target)
    assert adapter.last_code_object.startswith(b"\x7fELF")


@pytest.mark.usefixtures("rocm")
def test_what_tvm_cannot_honour_is_refused():
    assert "oclc_daz_opt_off.bc" in [f.name for f in bcresolve.tvm.install("gfx803").plan.files]
    for option in ("daz", "asan"):
        with pytest.raises(bcresolve.Error, match="leave out daz and asan"):
            bcresolve.tvm.install("gfx90a:xnack+", **{option: True})


def test_tvm_without_the_adapter_is_cured_by_the_shim(rocm):
    source = """import tvm
from tvm.script import tirx as T
@T.prim_func(s_tir=True)
def k(x: T.Buffer((64,), "float32")):
    for i in T.thread_binding(64, thread="threadIdx.x"):
        x[i] = T.call_pure_extern("float32", "__ocml_sin_f32", x[i])
link = tvm.get_global_func("tvm_callback_rocm_link")
@tvm.register_global_func("tvm_callback_rocm_link", override=True)
def keep(object):
    open("k.co", "wb").write(code := link(object))
    return code
target = {"kind": "rocm", "mcpu": "gfx906", "mtriple": "amdgcn-amd-amdhsa-hcc"}
tvm.compile(k, tvm.target.Target(target))"""
    script = (sys.executable, save("stock.py", source))
    variables = {"ROCM_PATH": "/opt/rocm-1.0.0", "PATH": program("ld.lld-22").resolve().parent}
    assert "could not find bitcode" in run(*script, variables=variables, status=1).stderr
    command("run", "--device-lib-path", rocm, "--", *script, variables=variables)
    x = np.ones(64, "f")
    emulate(Path("k.co"), x, kernel="k_kernel", block=64)
    np.testing.assert_allclose(x, np.sin(1), rtol=1e-6)
