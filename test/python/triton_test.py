"""The real Triton and IREE from PyPI. Nothing here runs on a GPU."""

import re
import sys
from pathlib import Path

import pytest
import triton
import triton.language as tl
from triton._C.libtriton import llvm
from triton.backends.amd import compiler as amd_compiler
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.language.extra import libdevice

import bcresolve
from code_objects import check_code_object, load_in_hip
from parts import INPUTS, SOURCE, device_libraries, iree_compiler, program, run

EXAMPLE = SOURCE / "docs/examples/triton_kernel.py"
MARK = 0x4B3C614E


@pytest.mark.parametrize(("target", "wave_size"), [("gfx942", 64), ("gfx1100", 32)])
def test_hip_loads_the_examples_output(rocm, target, wave_size):
    run(sys.executable, EXAMPLE, target, "k.hsaco")
    check_code_object("k.hsaco", target, wave_size, version=5)
    load_in_hip("k.hsaco", "arctangent", gpu=target)


def test_the_code_comes_from_the_resolved_library_and_not_from_the_bundle(rocm):
    text = run(program("llvm-dis-19"), rocm / "ocml.bc", "-o", "-").stdout
    marked, count = re.subn(
        r"(?ms)^(define [^\n]*@__ocml_atan_f32\([^\n]*\{\n).*?^\}",
        rf"\1  ret float bitcast (i32 {MARK} to float)\n}}",
        text,
    )
    assert count == 1
    Path("marked.ll").write_text(marked)
    run(program("llvm-as-19"), "marked.ll", "-o", rocm / "ocml.bc")

    run(sys.executable, EXAMPLE, "gfx942", "k.hsaco")
    assert hex(MARK) in run(program("llvm-objdump-22"), "--disassemble", "k.hsaco").stdout


@triton.jit
def softmax(out, x, n):
    columns = tl.arange(0, 256)
    row = tl.program_id(0) * n + columns
    values = tl.load(x + row, mask=columns < n, other=-float("inf"))
    powers = tl.exp(values - tl.max(values, axis=0))
    tl.store(out + row, powers / tl.sum(powers, axis=0), mask=columns < n)


@triton.jit
def matmul(out, x, n):
    tile = tl.arange(0, 32)[:, None] * n + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for k in range(0, n, 32):
        left = tl.load(x + tile + k).to(tl.float16)
        total += tl.dot(left, tl.load(x + tile + k * n).to(tl.float16))
    tl.store(out + tile, total * 0.1)


@triton.jit
def library_calls(out, x, n):
    items = tl.arange(0, 256)
    values = tl.load(x + items)
    tl.store(out + items, libdevice.pow(libdevice.atan(values), libdevice.erf(values + n)))


def dumps_of(kernel, target, wave_size, monkeypatch):
    """Its IR before Triton's own link and at the end, and the latter as bitcode."""
    dumps = []
    link = llvm.link_extern_libs

    def dump_and_link(module, paths):
        dumps.append(str(module).encode())
        link(module, paths)

    monkeypatch.setattr(llvm, "link_extern_libs", dump_and_link)
    # With a kernel from its cache, Triton links nothing.
    monkeypatch.setenv("TRITON_CACHE_DIR", str(Path("triton-cache").absolute()))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    source = ASTSource(kernel, {"out": "*fp32", "x": "*fp32", "n": "i32"})
    compiled = triton.compile(source, target=GPUTarget("hip", target, wave_size))
    return [*dumps, compiled.asm["llir"].encode(), llvm.to_bitcode(compiled.asm["llir"], True)]


@pytest.mark.parametrize(
    ("kernel", "instruction"),
    [(softmax, "v_exp_f32"), (matmul, "v_(mfma|wmma)_"), (library_calls, "v_rcp_f32")],
    ids=["softmax", "matmul", "library_calls"],
)
@pytest.mark.parametrize(("target", "wave_size"), [("gfx942", 64), ("gfx1100", 32)])
@pytest.mark.filterwarnings("ignore:the debug information")
def test_its_modules_compile_as_dumped(kernel, instruction, target, wave_size, monkeypatch):
    dumps = dumps_of(kernel, target, wave_size, monkeypatch)
    assert b'target triple = "amdgpu' in dumps[0]
    if kernel is library_calls:
        assert re.search(rb"declare .*@__ocml_atan_f32", dumps[0])
    for dump in dumps:
        Path("dump").write_bytes(dump)
        output = bcresolve.compile(
            Path("dump"), device_lib_path=device_libraries("10.1"), strict=dump is dumps[0]
        )
        Path("k.hsaco").write_bytes(output.data)
        check_code_object("k.hsaco", target, wave_size, version=5)
        assert re.search(instruction, run(program("llvm-objdump-22"), "-d", "k.hsaco").stdout)
    load_in_hip("k.hsaco", kernel.__name__, gpu=target)


@pytest.mark.parametrize(
    ("target", "daz", "mode"),
    [("gfx942:sramecc+:xnack-", True, 0), ("gfx942:sramecc-:xnack+", False, 3)],
)
def test_its_llvm_24_obeys_what_a_link_has_written(target, daz, mode):
    libraries = device_libraries("10.1")
    linked = bcresolve.link(
        INPUTS / "exp.ll", target, daz=daz, llvm_major=24, device_lib_path=libraries
    )
    Path("linked.bc").write_bytes(linked.data)
    assembly = amd_compiler.compile_amdgpu(
        run(program("llvm-dis-22"), "linked.bc", "-o", "-").stdout,
        "amdgpu9.42-amd-amdhsa",
        "gfx942",
        "",
        flags=[],
        enable_fp_fusion=False,
        disable_optimization=False,
        canonicalize_gep=False,
        disabled_passes="",
        dump_ir=False,
        enable_timing=False,
    )
    assert re.search(rf'\.amdgcn_target ".*-{re.escape(target)}"', assembly)
    assert f".amdhsa_float_denorm_mode_32 {mode}\n" in assembly


def test_irees_linked_module_compiles():
    Path("f.mlir").write_text("""func.func @f(%a: tensor<256xf32>) -> tensor<256xf32> {
      %0 = math.atan %a : tensor<256xf32>
      return %0 : tensor<256xf32>
    }""")
    run(
        iree_compiler(),
        "f.mlir",
        "--iree-hal-target-device=hip",
        "--iree-rocm-target=gfx942",
        "--iree-hal-dump-executable-intermediates-to=.",
        "-o=f.vmfb",
    )
    (module,) = Path().glob("*.linked.ll")
    # Its size has another type in LLVM 22.
    assert "@llvm.amdgcn.make.buffer.rsrc.p7.p1.i32(" in module.read_text()
    Path("k.hsaco").write_bytes(bcresolve.compile(module).data)
    check_code_object("k.hsaco", "gfx942", 64, version=5)
    code = run(program("llvm-objdump-22"), "-d", "k.hsaco").stdout
    assert "buffer_load_dword" in code
    assert re.search(r"s_movk?_\w+ s\d+, 0x400\b", code)
