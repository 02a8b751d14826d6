"""A quick compile must never understate what a kernel needs. The judge is the disassembler."""

import random
import re
import sys
from pathlib import Path

import pytest

import bcresolve
from kernels import EXHAUSTIVE, command, function_calling, kernel_calling, save, unsplit
from parts import INPUTS, device_libraries, hip_library, mock_gpu, program, run

pytestmark = pytest.mark.usefixtures("rocm")

LOAD_ALL = """
import ctypes, sys
hip = ctypes.CDLL(sys.argv[1])
for path in sys.argv[2:]:
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    assert hip.hipModuleLoad(ctypes.byref(module), path.encode()) == 0, path
    assert hip.hipModuleGetFunction(ctypes.byref(kernel), module, b"k") == 0, path
    assert hip.hipModuleUnload(module) == 0, path
"""


@pytest.fixture(scope="module")
def ocml_kernels():
    """For each function of ocml, a kernel that calls it."""
    text = run(program("llvm-dis-22"), device_libraries() / "ocml.bc", "-o", "-").stdout
    for name, members in re.findall(r"(?m)^(%\d+) = type (.*)", text):
        text = text.replace(f" {name} @__ocml_", f" {members} @__ocml_")
    kind = r"(?:\{[^}]*\}|\[\d x \w+\]|<\d x \w+>|ptr(?: addrspace\(\d\))?|half|float|double|i\d+)"
    kernels = {}
    for result, name, parameters in re.findall(
        rf"(?m)^define .*? ({kind}) @(__ocml_\w+)\((.*)\)", text
    ):
        types = re.findall(rf"(?:^|, )({kind})", parameters)
        lines = [
            f"%a{index} = alloca [4 x double], addrspace(5)"
            if each.startswith("ptr")
            else f"%a{index} = load volatile {each}, ptr addrspace(1) %q"
            for index, each in enumerate(types)
        ]
        arguments = ", ".join(f"{each} %a{index}" for index, each in enumerate(types))
        body = "\n".join(lines)
        kernels[name] = f"""target datalayout = "A5"
declare {result} @{name}({", ".join(types)})
define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr [4 x double], ptr addrspace(1) %p, i32 %id
  {body}
  %y = call {result} @{name}({arguments})
  store {result} %y, ptr addrspace(1) %q
  ret void
}}"""
    assert len(kernels) == len(re.findall(r"(?m)^define .* @__ocml_", text)) > 400
    return kernels


def disassemble(*arguments):
    text = run(program("llvm-objdump-22"), *arguments).stdout
    return re.split(r"(?m)^\S+:\s+file format .*$", text)[1:]


def registers_used(code):
    used = dict.fromkeys("vas", 0)
    instructions = " ".join(re.findall(r"(?m)^\t(.*?)//", code))
    for kind, single, last in re.findall(r"\b([vas])(?:(\d+)\b|\[\d+:(\d+)\])", instructions):
        used[kind] = max(used[kind], int(single or last) + 1)
    return used


def registers_declared(descriptor):
    fields = {key: int(value) for key, value in re.findall(r"amdhsa_(\w+) (\d+)", descriptor)}
    vector = fields.get("accum_offset", fields["next_free_vgpr"])
    return {"v": vector, "a": fields["next_free_vgpr"] - vector, "s": fields["next_free_sgpr"]}


def call_targets(code):
    """Where each s_getpc_b64 and the addition after it lead."""
    pattern = r"s_getpc_b64.*// (\w+):.*\n(?:.*\n)*?\ts_add\w*_u32 \S+ \S+ (?:lit\()?(\w+)"
    kernel = code.split("<k>:")[1].split("\n\n")[0]
    return {
        (int(at, 16) + 4 + int(offset, 0)) % 2**32 for at, offset in re.findall(pattern, kernel)
    }


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx1100", "gfx1201"])
def test_the_descriptor_covers_every_ocml_function(target, ocml_kernels):
    names = sorted(ocml_kernels)
    if not EXHAUSTIVE:
        names = random.Random(target).sample(names, 40)
    resolver = bcresolve.Resolver()
    facts = {}
    for name in names:
        quick = resolver.compile(ocml_kernels[name], target, quick=True)
        [facts[name]] = quick.kernels
        [usual] = resolver.compile(ocml_kernels[name], target).kernels
        save(name, quick.data)
        assert facts[name].scratch_bytes <= usual.scratch_bytes, name
        assert facts[name].dynamic_stack == usual.dynamic_stack, name
        assert facts[name].arguments == usual.arguments, name
        assert facts[name].lds_bytes == 0, name

    codes = disassemble("--disassemble", *names)
    descriptors = disassemble("--disassemble-symbols=k.kd", "--section=.rodata", *names)
    calls = 0
    for name, code, descriptor in zip(names, codes, descriptors, strict=True):
        used, declared = registers_used(code), registers_declared(descriptor)
        assert used["v"] <= min(declared["v"], facts[name].vgprs), name
        assert used["a"] <= declared["a"], name
        assert used["s"] <= facts[name].sgprs, name
        # From gfx10 on, every wave has all the scalar registers.
        assert used["s"] <= declared["s"] or not target.startswith("gfx9"), name
        if "s_swappc" in code:
            calls += 1
            assert not re.search(r"\t(scratch_|buffer_|ds_)", code), name
            [address] = re.findall(rf"(?m)^(\w+) <{name}>:", code)
            assert int(address, 16) in call_targets(code), name
    assert calls > len(names) / 5
    run(sys.executable, "-c", LOAD_ALL, hip_library(), *names, variables=mock_gpu(target))
    print(f"{target}: {len(names)} functions, {calls} as machine code")


@pytest.mark.parametrize("target", ["gfx90a", "gfx1201"])
def test_a_kernel_with_many_calls_reaches_and_covers_each_function(target):
    # The last by name needs the most registers.
    heavy = kernel_calling("__ocml_tgamma_f64", "double", "other")
    output = bcresolve.compile([INPUTS / "many-functions.ll", unsplit(heavy)], target, quick=True)
    [code] = disassemble("--disassemble", save("k.co", output.data))
    bodies = re.findall(r"(?m)^(\w+) <(__ocml_\w+)>:", code)
    assert len(bodies) > 20
    wanted = {
        int(at, 16) for at, name in bodies if name in (INPUTS / "many-functions.ll").read_text()
    }
    assert wanted == call_targets(code)
    [usual] = bcresolve.compile(INPUTS / "many-functions.ll", target).kernels
    used = registers_used(code)
    for kernel in output.kernels:
        assert used["v"] <= kernel.vgprs
        assert used["s"] <= kernel.sgprs or kernel.name == "other"
        assert (kernel.scratch_bytes, kernel.dynamic_stack) == (0, False)
        assert kernel.argument_bytes == usual.argument_bytes


def has_call(module, **options):
    output = bcresolve.compile(module, "gfx90a", quick=True, **options)
    return "s_swappc" in disassemble("--disassemble", save("k.co", output.data))[0]


def test_machine_code_is_used_only_where_it_is_the_same_function_and_fits():
    kernel = kernel_calling("__ocml_sin_f32")
    assert has_call(kernel)
    assert has_call([kernel_calling("helper"), function_calling("helper", "__ocml_sin_f32")])
    assert not has_call(kernel_calling("__ocml_fabs_f32"))
    assert not has_call(kernel_calling("__ocml_sin_f32", extra='"amdgpu-num-vgpr"="24"'))
    assert not has_call([kernel, function_calling("__ocml_sin_f32", "__ocml_cos_f32")])


def test_what_only_the_whole_optimiser_finds_dead_is_no_obstacle():
    module = """@on = internal addrspace(1) global i1 false
      declare void @absent()
      define amdgpu_kernel void @k() {
        %on = load i1, ptr addrspace(1) @on
        br i1 %on, label %then, label %end
      then:
        call void @absent()
        br label %end
      end:
        ret void
      }"""
    assert not has_call(module)


def test_functions_are_kept_apart_by_their_settings():
    kernel = kernel_calling("__ocml_tanh_f32")
    flushing = kernel_calling("__ocml_tanh_f32", extra='"denormal-fp-math-f32"="preserve-sign"')
    resolver = bcresolve.Resolver(quick=True, cache_dir="cache")
    for module in (kernel, flushing):
        for target in ("gfx90a", "gfx1100"):
            alone = bcresolve.compile(module, target, quick=True)
            assert resolver.compile(module, target).data == alone.data
    # For each of the four: the function, the kernel and the whole.
    assert len(list(Path("cache").glob("llvmcache-*"))) == 12


def test_verify_takes_the_test_kernel_the_quick_way():
    words = ("verify", "--quick", "--require-gpu", "--sysroot=/", "--hip-library", hip_library())
    verified = command(*words, "--rocm-path", device_libraries(), variables=mock_gpu("gfx90a"))
    assert "the quick way" in verified.stdout
