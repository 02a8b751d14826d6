"""What front ends write is taken as they mean it."""

import re
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from bcresolve import ErrorCode
from code_objects import load_in_hip
from kernels import clang_hip, command, emulate, kernel_calling, save, slow_module
from parts import program, run

pytestmark = pytest.mark.usefixtures("rocm")


def kernel(body, before="", attributes=""):
    head = f"define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {attributes}"
    return f"{before}\n{head} {{\n{body}\nret void\n}}\n"


STORE = "store i32 %n, ptr addrspace(1) %p"


def stored_by(code, n=7):
    out = np.zeros(1, "i")
    emulate(code, out, n)
    return out[0]


@pytest.mark.parametrize("level", [0, 3])
def test_a_slot_in_the_generic_address_space(level):
    body = """%slots = alloca [9 x i32]
      %at = getelementptr i32, ptr %slots, i32 %n
      store volatile i32 42, ptr %at
      %x = load volatile i32, ptr %at
      store i32 %x, ptr addrspace(1) %p"""
    assert stored_by(bcresolve.compile(kernel(body), "gfx1100", opt_level=level)) == 42


@pytest.mark.parametrize(
    "before",
    [
        '!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !"kernel", i32 1}',
        "@hook = external hidden global i32\n"
        '@llvm.compiler.used = appending global [1 x ptr] [ptr @hook], section "llvm.metadata"',
        'target datalayout = "e-p:64:64-p2:64:64-p3:32:32-p4:32:32-p5:32:32-i64:64-n32:64-A5"',
    ],
)
def test_what_is_meant_for_other_tools_does_no_harm(before):
    linked = bcresolve.link(kernel(STORE, before), "gfx90a", text=True).data
    assert b"define amdgpu_kernel" in linked
    assert b"p4:64:64" in linked
    assert stored_by(bcresolve.compile(linked)) == 7


def test_coverage_counters():
    source = 'extern "C" __global__ void k(int *p, int n) { if (n) *p = n; }'
    flags = ("-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mapping")
    module = clang_hip(source, "k.bc", "--offload-arch=gfx90a", "-c", "-emit-llvm", *flags)
    assert b"__profc_k" in Path(module).read_bytes()
    assert stored_by(bcresolve.compile(Path(module))) == 7


def test_a_failed_assertion_says_its_piece():
    before = (
        '@text = constant [6 x i8] c"n > 0\\00"\ndeclare void @__assert_fail(ptr, ptr, i32, ptr)'
    )
    body = f"""%is_fine = icmp sgt i32 %n, 0
      br i1 %is_fine, label %fine, label %failed
    failed:
      call void @__assert_fail(ptr @text, ptr @text, i32 12, ptr @text)
      unreachable
    fine:
      {STORE}"""
    code = bcresolve.compile(kernel(body, before), "gfx1100")
    assert stored_by(code) == 7
    with pytest.raises(bcresolve.Error, match=r"(?s)a trap.*:12:.*n > 0"):
        stored_by(code, 0)


@pytest.mark.parametrize("form", ["packaged", "in the host's object", "in an archive"])
def test_an_offload_binary(form):
    source = 'extern "C" __attribute__((device)) float helper(float x) { return x + 1; }'
    clang = (program("clang-22"), "-xhip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a")
    if form == "packaged":
        run(
            *clang,
            "-fgpu-rdc",
            "--cuda-device-only",
            "-c",
            "-emit-llvm",
            save("h.hip", source),
            "-o",
            "h.bc",
        )
        image = "--image=file=h.bc,triple=amdgcn-amd-amdhsa,arch=gfx90a,kind=hip"
        run(program("llvm-offload-binary-22"), image, "-o", "h.o")
    else:
        run(*clang, "-fgpu-rdc", "--offload-new-driver", "-c", save("h.hip", source), "-o", "h.o")
    run(program("llvm-ar-22"), "rc", "h.a", "h.o")
    main, x = kernel_calling("helper"), np.ones(1, "f")
    if form == "in an archive":
        emulate(bcresolve.compile(main, "gfx90a", libraries=[Path("h.a")]), x)
    else:
        emulate(bcresolve.compile([main, Path("h.o")], "gfx90a"), x)
    assert x[0] == 2


def test_a_list_of_every_features_default_leaves_the_target_open():
    # As Zig writes it.
    features = '"target-cpu"="gfx942" "target-features"="+dpp,-cumode,-sramecc,-xnack,'
    features += '-gfx10-insts,-wavefrontsize32,+wavefrontsize64,+sramecc-support,+xnack-support"'
    code = bcresolve.compile(kernel(STORE, attributes=features), "gfx942")
    load_in_hip(save("k.co", code.data), "k", "gfx942:sramecc+:xnack-")


@pytest.mark.parametrize(
    ("body", "cause", "fix"),
    [
        (
            "%x = load fp128, ptr addrspace(1) %p\n%y = fmul fp128 %x, %x\n"
            "store fp128 %y, ptr addrspace(1) %p",
            "fp128",
            "use double",
        ),
        (
            "%b = trunc i32 %n to i1\n%m = call i32 @llvm.amdgcn.ballot.i32(i1 %b)\n"
            "store i32 %m, ptr addrspace(1) %p",
            "wave size is 64",
            "form for i64",
        ),
        ('fence syncscope("block") seq_cst', "'block'", "workgroup"),
        (
            "%x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nstore i32 %x, ptr addrspace(1) %p",
            "llvm.nvvm",
            "llvm.amdgcn",
        ),
        ('call void asm sideeffect "mov eax, 1", ""()', "mov eax", "inline assembly"),
    ],
)
def test_an_error_of_the_back_end_names_its_cause(body, cause, fix):
    with pytest.raises(bcresolve.Error) as caught:
        bcresolve.compile(kernel(body), "gfx90a")
    assert re.search(f"(?s){re.escape(cause)}.*fix:.*{fix}", str(caught.value))
    assert "\\n" not in str(caught.value)


def test_an_undefined_symbol_is_found_before_any_code_is_generated():
    with pytest.raises(bcresolve.Error) as caught:
        bcresolve.compile(slow_module() + kernel_calling("absent"), "gfx90a", timeout=3)
    assert caught.value.code is ErrorCode.UNDEFINED_SYMBOL


def test_fp_contract_decides_whether_a_product_is_rounded():
    def result(flag, **options):
        body = f"""%x = load float, ptr addrspace(1) %p
          %square = fmul {flag} float %x, %x
          %rest = fsub {flag} float %square, 1.00048828125
          store float %rest, ptr addrspace(1) %p"""
        x = np.array([1 + 2**-12], "f")
        emulate(bcresolve.compile(kernel(body), "gfx90a", **options), x, 0)
        return x[0]

    assert result("") == result("contract", fp_contract=False) == 0
    assert result("contract") == result("", fp_contract=True) == 2**-24


def test_features_reach_the_code_and_the_fingerprint():
    plain, asked = (
        bcresolve.compile(kernel(STORE), "gfx1100", text=True, **each)
        for each in ({}, {"features": "+cumode"})
    )
    assert b"workgroup_processor_mode 1" in plain.data
    assert b"workgroup_processor_mode 0" in asked.data
    fused = bcresolve.compile(kernel(STORE), "gfx1100", text=True, fp_contract=True)
    assert len({each.plan.fingerprint for each in (plain, asked, fused)}) == 3
    with pytest.raises(bcresolve.Error, match=r"did you mean \+cumode"):
        bcresolve.compile(kernel(STORE), "gfx1100", features="+cu-mode")


@pytest.mark.parametrize(
    ("name", "chip"),
    [
        ("MI300X", "gfx942"),
        ("mi300x", "gfx942"),
        ("AMD Instinct MI250X", "gfx90a"),
        ("RX 7900 XTX", "gfx1100"),
        ("radeon rx 7900xtx", "gfx1100"),
    ],
)
def test_a_product_is_a_target(name, chip):
    assert bcresolve.resolve(name).target == chip


def test_an_unknown_product_gets_the_nearest_and_targets_lists_them(rocm):
    assert "MI300X" in command("ls", "MI300Y", status=2).stderr
    listing = command("targets").stdout
    assert re.search(r"gfx942 +\[1\] +MI300A, MI300X", listing)
    assert str(rocm) in listing
    (entry,) = (each for each in bcresolve.targets() if "MI300X" in each.products)
    assert (entry.processor, entry.directory) == ("gfx942", rocm)


def test_an_archive_as_rustc_writes_it():
    source = "float helper(float x) { return x + 1; }"
    clang = (program("clang-22"), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2")
    run(*clang, "-Xclang", "-fembed-bitcode=all", "-c", save("h.c", source), "-o", "h.o")
    run(program("llvm-ar-22"), "rc", "h.rlib", "h.o", save("lib.rmeta", b"rust\0\0\0\x0a"))
    x = np.ones(1, "f")
    emulate(bcresolve.compile(kernel_calling("helper"), "gfx90a", libraries=[Path("h.rlib")]), x)
    assert x[0] == 2


def test_a_weak_constant_rules_out_debugging_code_as_in_openmps_runtime():
    before = "@debugs = weak hidden addrspace(4) constant i1 false\ndeclare void @absent()"
    body = f"""%debugs = load i1, ptr addrspace(4) @debugs
      br i1 %debugs, label %debug, label %rest
    debug:
      call void @absent()
      br label %rest
    rest:
      {STORE}"""
    assert stored_by(bcresolve.compile(kernel(body, before), "gfx942")) == 7


def test_an_older_llvms_buffer_with_debug_information_also_after_another_job():
    text = """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
        %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(
          ptr addrspace(1) %p, i16 0, i32 4, i32 159744)
        %in = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(
          ptr addrspace(8) %r, i32 0, i32 0, i32 0)
        %out = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(
          ptr addrspace(8) %r, i32 4, i32 0, i32 0)
        %y = sub i32 %out, %in
        store i32 %y, ptr addrspace(1) %p
        ret void
      }
      !llvm.module.flags = !{!0}
      !0 = !{i32 2, !"Debug Info Version", i32 3}"""
    run(program("llvm-as-19"), save("k.ll", text), "-o", "k.bc")
    resolver = bcresolve.Resolver(jobs=1)
    for _ in range(2):
        values = np.array([5, 100], np.int32)
        emulate(resolver.compile("k.bc", "gfx942"), values)
        assert values[0] == -5
