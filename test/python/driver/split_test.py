"""A module is compiled in parts. Nothing but the time may show it."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from code_objects import load_all_in_hip
from kernels import command, emulate, kernel_calling, save, unsplit
from parts import program, run

pytestmark = pytest.mark.usefixtures("rocm")


def kernels(*bodies):
    """Kernels k0, k1 and so on. Each body leaves in %y what is stored."""
    return "".join(
        f"define amdgpu_kernel void @k{index}(ptr addrspace(1) %p) {{\n"
        f"%x = load i32, ptr addrspace(1) %p\n{body}\n"
        "store i32 %y, ptr addrspace(1) %p\nret void }\n"
        for index, body in enumerate(bodies)
    )


def compile_in_parts(module, **options):
    """Gives the output, and how many parts were generated."""
    shutil.rmtree("steps", ignore_errors=True)
    output = bcresolve.compile(module, "gfx90a", save_temps="steps", **options)
    return output, len(list(Path("steps").glob("*optimised*")))


def exported(output):
    listing = run(program("llvm-nm-22"), "--dynamic", save("k.co", output.data)).stdout
    return sorted(line.split(maxsplit=1)[1] for line in listing.splitlines())


ALONE = "%y = mul i32 %x, 11"
TRIPLE = "define internal i32 @triple(i32 %x) noinline {\n%y = mul i32 %x, 3\nret i32 %y }\n"
ADDRESS = "%a = ptrtoint ptr addrspace({}) @{} to i32\n%y = xor i32 %a, 0"
LDS = "store volatile i32 {}, ptr addrspace(3) @lds\n%y = load volatile i32, ptr addrspace(3) @lds"
TABLE = (
    "%at = getelementptr i32, ptr addrspace(4) @t, i32 %x\n%v = load i32, ptr addrspace(4) %at\n"
)
# The module, its number of parts, and what each kernel makes of 2.
CASES = {
    "a helper that each gets a copy of": (
        TRIPLE + kernels("%y = call i32 @triple(i32 %x)", "%y = call i32 @triple(i32 5)"),
        2,
        [6, 15],
    ),
    "an exported function with LDS, through a helper": (
        "@lds = internal addrspace(3) global i32 poison\n"
        f"define internal i32 @helper(i32 %x) noinline {{\n{LDS.format('%x')}\nret i32 %y }}\n"
        "define i32 @f(i32 %x) noinline {\n%y = call i32 @helper(i32 %x)\nret i32 %y }\n"
        + kernels("%y = call i32 @f(i32 6)", ALONE, "%y = call i32 @f(i32 %x)"),
        2,
        [6, 22, 2],
    ),
    "an exported function": (
        TRIPLE.replace("internal ", "")
        + kernels("%y = call i32 @triple(i32 %x)", "%y = call i32 @triple(i32 5)"),
        3,
        [6, 15],
    ),
    "a variable that two share": (
        "@v = addrspace(1) global i32 7\n"
        + kernels(
            "%y = load i32, ptr addrspace(1) @v",
            ALONE,
            "%y = atomicrmw add ptr addrspace(1) @v, i32 1 monotonic",
        ),
        2,
        [7, 22, 7],
    ),
    "a constant table": (
        "@t = private unnamed_addr addrspace(4) constant [3 x i32] [i32 4, i32 5, i32 6]\n"
        + kernels(TABLE + "%y = add i32 %v, 0", TABLE + "%y = add i32 %v, 1"),
        2,
        [6, 7],
    ),
    "LDS that two name": (
        "@lds = internal addrspace(3) global i32 poison\n" + kernels(LDS.format(8), LDS.format(9)),
        2,
        [8, 9],
    ),
    "a call through a pointer": (
        TRIPLE
        + "@f = addrspace(1) global ptr @triple\n"
        + kernels("%f = load volatile ptr, ptr addrspace(1) @f\n%y = call i32 %f(i32 %x)", ALONE),
        2,
        [6, 22],
    ),
    "aliases": (
        TRIPLE
        + "@other = alias i32 (i32), ptr @triple\n@v = addrspace(1) global i32 7\n"
        + "@w = alias i32, ptr addrspace(1) @v\n"
        + kernels("%y = call i32 @other(i32 %x)", "%y = load i32, ptr addrspace(1) @w", ALONE),
        3,
        [6, 7, 22],
    ),
    "kernels that differ only in name": (kernels(ALONE, ALONE, ALONE), 1, [22, 22, 22]),
}


@pytest.mark.parametrize("way", [{}, {"opt_level": 0}, {"quick": True}], ids=str)
@pytest.mark.parametrize("case", CASES)
def test_parts_compute_and_export_what_the_whole_does(case, way):
    module, count, expected = CASES[case]
    split, made = compile_in_parts(module, **way)
    whole, made_whole = compile_in_parts(unsplit(module), **way)
    assert (made, made_whole) == (count, 1)
    assert exported(split) == exported(whole)
    for output in (split, whole):
        values = np.full((len(expected), 1), 2, np.int32)
        for index, value in enumerate(values):
            emulate(output, value, kernel=f"k{index}")
        assert values.ravel().tolist() == expected


@pytest.mark.parametrize(
    "definition", ["internal addrspace(1) global i32 7", "internal addrspace(1) constant i32 7"]
)
def test_two_kernels_see_one_address(definition):
    address = ADDRESS.format(1, "v")
    output, _ = compile_in_parts(f"@v = {definition}\n" + kernels(address, ALONE, address))
    symbols = run(program("llvm-nm-22"), save("k.co", output.data)).stdout.split()
    assert [name for name in symbols if name.split(".")[0] == "v"] == ["v"]


def test_constructors_run_once_and_hip_finds_every_kernel():
    module = """@v = addrspace(1) global i32 0
      @llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }]
        [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
      define internal void @start() { store volatile i32 4, ptr addrspace(1) @v
        ret void }
    """ + kernels("%y = load i32, ptr addrspace(1) @v", ALONE, "%y = add i32 %x, 1")
    split, made = compile_in_parts(module)
    assert made > 1
    names = [kernel.name for kernel in split.kernels]
    assert sorted(names) == ["amdgcn.device.init", "k0", "k1", "k2"]
    whole = compile_in_parts(unsplit(module))[0]
    assert exported(split) == exported(whole)
    for output in (split, whole):
        value = np.zeros(1, np.int32)
        emulate(output, value, kernel="k0")
        assert value[0] == 4
    load_all_in_hip({save("k.co", split.data): ["k0", "k1", "k2"]}, "gfx90a")


def test_each_part_keeps_its_lines():
    source = "kernel void a(global int *p) {\n  *p += 1;\n}\n"
    source += "kernel void b(global int *p) {\n  *p *= 3;\n}\n"
    words = ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-g", "-c", "-emit-llvm")
    run(program("clang-19"), *words, save("k.cl", source), "-o", "k.bc")
    output, made = compile_in_parts(Path("k.bc"))
    assert made >= 2
    run(program("llvm-dwarfdump-22"), "--verify", save("k.co", output.data))
    code = run(program("llvm-objdump-22"), "--disassemble", "--line-numbers", "k.co").stdout
    first, second = (code.split(f"<{name}>:")[1].split("s_endpgm")[0] for name in "ab")
    assert ("k.cl:2" in first, "k.cl:5" in first, "k.cl:5" in second) == (True, False, True)


SLOW_LINE = "atomicrmw volatile add ptr addrspace(1) %p, i32 %x monotonic"
MODEL = [f"%y = mul i32 %x, {number}" for number in range(3, 9)]


def test_the_number_of_workers_does_not_change_the_bytes():
    save("k.ll", kernels(*MODEL) + kernel_calling("__ocml_tgamma_f64", "double"))
    for jobs in "18":
        command("compile", "k.ll", "-t", "gfx90a", "-j", jobs, "-o", jobs)
    assert Path("1").read_bytes() == Path("8").read_bytes()


def test_only_what_was_edited_is_compiled_again():
    def added_to_cache(module):
        before = set(Path("cache").glob("llvmcache-*"))
        output = bcresolve.compile(module, "gfx90a", cache_dir="cache")
        assert output.data == bcresolve.compile(module, "gfx90a").data
        # One entry is the whole job's.
        return len(set(Path("cache").glob("llvmcache-*")) - before) - 1

    assert added_to_cache(kernels(*MODEL)) == len(MODEL)
    assert added_to_cache(kernels(*MODEL[:2], ALONE, *MODEL[3:])) == 1
    assert added_to_cache(kernels(*reversed(MODEL)).replace("@k", "@renamed")) == 0


def test_an_error_in_a_part_has_the_real_names():
    module = kernels(
        ALONE, "%y = call i32 @llvm.amdgcn.permlane16(i32 0, i32 %x, i32 0, i32 0, i1 0, i1 0)"
    )
    with pytest.raises(bcresolve.Error, match="k1"):
        bcresolve.compile(module, "gfx90a")


def test_two_threads_with_one_module_generate_it_once():
    module = kernels("\n".join(["%y = add i32 %x, 1", *[SLOW_LINE] * 300]))
    resolver = bcresolve.Resolver(timing=True, jobs=2)

    def compile_one(_):
        output = resolver.compile(module, "gfx90a")
        steps = json.loads(output.plan.report.json)["timing"]
        return output.data, any(each["step"] == "generate" for each in steps)

    with ThreadPoolExecutor(2) as pool:
        (first, generated), (second, generated_too) = pool.map(compile_one, range(2))
    assert first == second
    assert generated != generated_too
