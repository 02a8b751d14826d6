"""Every module of the corpus compiles, and real HIP loads it on the mock driver."""

import re
from pathlib import Path

import pytest
from triton.backends.amd import compiler as amd_compiler

import bcresolve
from code_objects import load_all_in_hip, load_in_hip
from corpus import FOLDER, modules_of, target_of
from kernels import command, save
from parts import BUILD, device_libraries, program, run

# They use instructions that LLVM 22 lacks.
NEED_LLVM_24 = ["attention.gfx1250.ll", "matmul.gfx1250.ll"]
# The HIP of the tests predates these.
NOT_IN_HIP = ("gfx950", "gfx1250")


def resolver_for(target):
    if target == "gfx1250":
        return bcresolve.Resolver(device_lib_path=device_libraries("10.1"), strict=True)
    return bcresolve.Resolver(built_in=True, strict=True)


@pytest.mark.parametrize(
    ("front_end", "count"), [("xla", 1), ("tvm", 2), ("triton", 22), ("tinygrad", 130)]
)
def test_each_module_compiles_and_loads(front_end, count):
    modules = [each for each in modules_of(front_end) if each.name not in NEED_LLVM_24]
    assert len(modules) == count
    for target in sorted(set(map(target_of, modules))):
        resolver, objects = resolver_for(target), {}
        for module in (each for each in modules if target_of(each) == target):
            path = save(f"{module.stem}.hsaco", resolver.compile(module, target).data)
            code = resolver.inspect(Path(path), target)
            objects[path] = [kernel.name for kernel in code.kernels]
            assert len(code.kernels) == len(
                re.findall(r"(?m)^define.* amdgpu_kernel ", module.read_text())
            )
        if target not in NOT_IN_HIP:
            load_all_in_hip(objects, target)


@pytest.mark.parametrize("name", NEED_LLVM_24)
def test_what_only_llvm_24_can_compile_is_linked_for_tritons_code_generator(name):
    module, libraries = FOLDER / "triton" / name, ("--device-lib-path", device_libraries("10.1"))
    refused = command("compile", module, "-o", "k.hsaco", *libraries, status=1)
    assert "link --llvm 24" in refused.stderr
    assert command("ls", "--for", module, "--llvm", "24", *libraries).stderr == ""
    linked = command("link", module, "--llvm", "24", "-S", "-o", "-", *libraries).stdout
    assembly = amd_compiler.compile_amdgpu(
        *(linked, "amdgpu12.50-amd-amdhsa", "gfx1250", ""),
        flags=[],
        enable_fp_fusion=True,
        disable_optimization=False,
        canonicalize_gep=False,
        disabled_passes="",
        dump_ir=False,
        enable_timing=False,
    )
    assert "v_wmma_f32" in assembly
    assert "__ocml_erf_f32@" not in assembly


def test_fp_contract_fuses_as_much_as_triton_does():
    def fused(path):
        code = run(program("llvm-objdump-22"), "-d", path).stdout
        return len(re.findall(r"\bv_(pk_)?fma", code)) + code.count("v_pk_fma")

    module = FOLDER / "triton/layernorm.gfx942.ll"
    counts = [
        fused(save("k.hsaco", bcresolve.compile(module, built_in=True, fp_contract=on).data))
        for on in (False, None, True)
    ]
    assert counts[0] <= counts[1] < fused(module.with_suffix(".hsaco")) == counts[2]


def test_the_example_back_end_compiles_the_module_of_xla():
    folder = device_libraries()
    parts = ("--override", folder / "ockl.bc", "--override", folder / "ocml.bc")
    run(program("llvm-link-22"), "/dev/null", *parts, "-o", "device_lib")
    example = BUILD / "test/jit/host/example/example-jit"
    assert run(example, "gfx942", "k.hsaco", *modules_of("xla"), "device_lib").stderr == ""
    code = bcresolve.inspect(Path("k.hsaco"), "gfx942")
    assert len(code.kernels) == 62
    load_in_hip("k.hsaco", code.kernels[0].name, "gfx942")
