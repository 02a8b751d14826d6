"""Several inputs, the user's own libraries, and relocatable objects."""

import re
from pathlib import Path

import pytest

import bcresolve
from bcresolve import ErrorCode
from code_objects import load_in_hip
from kernels import clang_hip, command, function_calling, kernel_calling, save
from parts import INPUTS, device_libraries, program, run

pytestmark = pytest.mark.usefixtures("rocm")

MAIN = kernel_calling("helper")
HELPER = function_calling("helper", "__ocml_sin_f32")
GREEDY = """define hidden float @helper(float %x) {
  call void asm sideeffect "v_mov_b32 v100, 0", "~{v100}"()
  ret float %x
}"""


def refusal(code, *arguments, **options):
    with pytest.raises(bcresolve.Error) as caught:
        bcresolve.compile(*arguments, **options)
    assert caught.value.code == code, caught.value
    assert caught.value.fix
    return str(caught.value)


def defined_in(output):
    return set(re.findall(r"(?m)^define .*?@(\w+)", output.data.decode()))


def instructions(path, kernel):
    text = run(program("llvm-objdump-22"), f"--disassemble-symbols={kernel}", path).stdout
    found = re.findall(r"(?m)^\t(.*?)\s*//", text)
    return found[: found.index("s_endpgm") + 1]


def to_object(name, module, target="gfx90a"):
    linked = bcresolve.Resolver().link(module, target).data
    run(program("opt-22"), "-O3", save(f"{name}.bc", linked), "-o", f"{name}.bc")
    run(program("llc-22"), f"-mcpu={target}", "-filetype=obj", f"{name}.bc", "-o", name)
    return name


def test_two_rdc_files_give_the_instructions_of_clangs_own_link():
    kernel = """__device__ float helper(float);
        extern "C" __global__ void k(float *p) { *p = helper(*p) + 1; }"""
    helper = """extern "C" __device__ float __ocml_sin_f32(float);
        __device__ float helper(float x) { return 2 * __ocml_sin_f32(x); }"""
    options = ("-fgpu-rdc", "--offload-arch=gfx90a", "-c")
    files = [
        clang_hip(source, name, *options, "-emit-llvm")
        for name, source in (("a.bc", kernel), ("b.bc", helper))
    ]
    command("compile", *files, "-o", "ours.co")

    theirs = [
        clang_hip(source, name, *options, "--gpu-bundle-output")
        for name, source in (("a.o", kernel), ("b.o", helper))
    ]
    run(
        *(program("clang-22"), "--hip-link", "-fgpu-rdc", "--offload-arch=gfx90a", "-O3"),
        *("--cuda-device-only", "--no-gpu-bundle-output", "--no-offload-new-driver"),
        *(f"--rocm-device-lib-path={device_libraries()}", *theirs, "-o", "theirs.co"),
    )
    assert len(instructions("ours.co", "k")) > 100
    assert instructions("ours.co", "k") == instructions("theirs.co", "k")
    # The same files as clang bundles them.
    command("compile", *theirs, "-o", "bundled.co")
    assert instructions("bundled.co", "k") == instructions("theirs.co", "k")
    assert "bundle for gfx90a" in refusal(ErrorCode.CONFLICT, theirs, "gfx1100")


@pytest.mark.parametrize("order", [1, -1])
def test_inputs_are_linked_whole_in_any_order(order):
    inline = function_calling("helper", "__ocml_sin_f32").replace("define", "define linkonce_odr")
    inputs = [kernel_calling("__ocml_cos_f32", name="other"), inline, MAIN][::order]
    assert {each.name for each in bcresolve.compile(inputs, "gfx90a").kernels} == {"k", "other"}


def test_only_what_is_reached_of_a_library_is_linked_and_members_may_call_each_other():
    first = function_calling("last", "__ocml_sin_f32") + function_calling("unused", "absent")
    first += function_calling("helper", "middle")
    members = [save("1.ll", first), save("2.ll", function_calling("middle", "last"))]
    members.append(
        save("3.ll", kernel_calling("absent", name="foreign", extra='"target-cpu"="fiji"'))
    )
    for member in members:
        run(program("llvm-as-22"), member)
    run(program("llvm-ar-22"), "rc", "lib.a", "3.bc", "2.bc", "1.bc")
    for libraries in (["lib.a"], members, members[::-1]):
        defined = defined_in(bcresolve.link(MAIN, "gfx90a", text=True, libraries=libraries))
        assert {"k", "helper", "middle", "last", "__ocml_sin_f32"} <= defined
        assert not {"unused", "foreign"} & defined
    command("compile", save("main.ll", MAIN), "--library", "lib.a", "-t", "gfx90a", "-o", "k.co")
    load_in_hip("k.co", "k", "gfx90a")

    save("cut.a", Path("lib.a").read_bytes()[:-100])
    assert "cut.a" in refusal(ErrorCode.INVALID_MODULE, MAIN, "gfx90a", libraries="cut.a")
    assert "as a library" in refusal(ErrorCode.INVALID_MODULE, [MAIN, "lib.a"], "gfx90a")


def test_the_first_definition_wins_over_a_library():
    cosine = function_calling("helper", "__ocml_cos_f32")
    for inputs, libraries in (([MAIN, HELPER], [cosine]), (MAIN, [HELPER, cosine])):
        defined = defined_in(bcresolve.link(inputs, "gfx90a", text=True, libraries=libraries))
        assert "__ocml_sin_f32" in defined
        assert "__ocml_cos_f32" not in defined


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (HELPER, HELPER, "helper is defined in both"),
        (kernel_calling("helper", "double"), HELPER, "type of helper"),
        (MAIN, "@helper = addrspace(1) global i32 0\n", "type of helper"),
        *(
            (
                kernel_calling("helper", extra=f'"{key}"="{one}"'),
                function_calling("helper", "__ocml_sin_f32", f'"{key}"="{other}"'),
                cause,
            )
            for key, one, other, cause in [
                ("target-cpu", "gfx90a", "gfx1100", "gfx90a and gfx1100"),
                ("target-features", "+xnack", "-xnack", "xnack"),
            ]
        ),
    ],
)
def test_a_conflict_names_both_files(first, second, cause):
    bystander = save("zero.ll", kernel_calling("__ocml_cos_f32", name="other"))
    files = [bystander, save("first.ll", first), save("second.ll", second)]
    message = refusal(ErrorCode.CONFLICT, files, "gfx90a").splitlines()[0]
    assert all(part in message for part in (cause, "first.ll", "second.ll"))


def test_a_call_between_two_wave_sizes_names_both_files():
    caller = kernel_calling("helper", extra='"target-features"="+wavefrontsize64"')
    callee = function_calling("helper", "__ocml_sin_f32", '"target-features"="+wavefrontsize32"')
    message = refusal(ErrorCode.CONFLICT, [save("a.ll", caller), save("b.ll", callee)], "gfx1100")
    assert all(part in message for part in ("wave size", "a.ll", "b.ll"))


def test_an_undefined_symbol_names_the_file_that_uses_it():
    files = [save("main.ll", MAIN), save("helper.ll", function_calling("helper", "absent"))]
    assert re.search("used by: +helper.ll", refusal(ErrorCode.UNDEFINED_SYMBOL, files, "gfx90a"))


def test_an_object_alone_is_linked_for_its_own_target():
    output = bcresolve.compile(to_object("k.o", kernel_calling("__ocml_sin_f32"), "gfx1100"))
    assert (output.plan.target, output.plan.wave_size) == ("gfx1100", 32)
    load_in_hip(save("k.co", output.data), "k", "gfx1100")
    assert "k.o" in refusal(ErrorCode.CONFLICT, "k.o", "gfx90a")
    assert "k.o" in refusal(ErrorCode.CONFLICT, "k.o", wave_size=64)
    assert "k.o and k.o" in refusal(ErrorCode.CONFLICT, ["k.o", "k.o"])
    both = bcresolve.compile(["k.o", kernel_calling("__ocml_cos_f32", name="other")])
    for kernel in ("k", "other"):
        load_in_hip(save("both.co", both.data), kernel, "gfx1100")


@pytest.mark.filterwarnings("ignore::bcresolve.BcresolveWarning")
def test_a_call_between_an_object_and_another_input_has_enough_registers_or_is_refused():
    greedy = GREEDY
    caller = MAIN.replace("declare", "declare hidden")
    [kernel] = bcresolve.compile([caller, to_object("greedy.o", greedy)]).kernels
    assert kernel.vgprs > 100

    to_object("caller.o", caller)
    for callee in ("greedy.o", greedy):
        assert "too few registers" in refusal(ErrorCode.CONFLICT, ["caller.o", callee])
    for options in ({"module": ["caller.o", HELPER]}, {"module": "caller.o", "libraries": HELPER}):
        load_in_hip(save("k.co", bcresolve.compile(**options).data), "k", "gfx90a")


@pytest.mark.filterwarnings("ignore::bcresolve.BcresolveWarning")
def test_no_way_of_calling_another_input_gets_past_the_count_of_registers():
    table = (
        GREEDY.replace("hidden", "internal")
        + "\n@table = protected addrspace(1) global ptr @helper"
    )
    through_table = MAIN.replace(
        "declare float @helper(float)", "@table = external protected addrspace(1) global ptr"
    )
    through_table = through_table.replace(
        "%y = call float @helper", "%f = load ptr, ptr addrspace(1) @table\n%y = call float %f"
    )
    own = "define weak hidden float @helper(float %x) noinline {\nret float %x }"
    overridden = MAIN.replace("declare float @helper(float)", own)
    for caller, callee in ((through_table, table), (overridden, GREEDY)):
        [kernel] = bcresolve.compile([caller, to_object("callee.o", callee)]).kernels
        assert kernel.vgprs > 100
        to_object("caller.o", caller)
        for other in ("callee.o", callee):
            assert "too few registers" in refusal(ErrorCode.CONFLICT, ["caller.o", other])

    caller = MAIN.replace("declare", "declare hidden")
    accumulating = caller.replace("ret void", 'call void asm sideeffect "", "~{a99}"()\nret void')
    files = [to_object("caller.o", accumulating), GREEDY]
    assert "too few registers" in refusal(ErrorCode.CONFLICT, files)
    to_object("caller.o", kernel_calling("helper", "double").replace("declare", "declare hidden"))
    large = function_calling("helper", "__ocml_tgamma_f64").replace("float", "double")
    for quick in (False, True):
        assert "too few registers" in refusal(ErrorCode.CONFLICT, ["caller.o", large], quick=quick)


def test_an_objects_definition_wins_over_a_librarys():
    caller = MAIN.replace("declare", "declare hidden")
    output = bcresolve.compile([caller, to_object("greedy.o", GREEDY)], libraries=HELPER)
    assert (
        "v_mov_b32_e32 v100"
        in run(program("llvm-objdump-22"), "-d", save("k.co", output.data)).stdout
    )
    assert any(each.startswith("s_swappc") for each in instructions("k.co", "k"))


@pytest.mark.parametrize("way", [{"opt_level": 0}, {"quick": True}, {}])
def test_a_library_supplies_a_function_whose_body_is_only_a_hint(way):
    hint = "define available_externally float @helper(float %x) noinline {\nret float %x }"
    module = MAIN.replace("declare float @helper(float)", hint)
    assert bcresolve.compile(module, "gfx90a", libraries=HELPER, **way).kernels


def test_the_objects_and_archives_of_an_rdc_build_are_read():
    source = 'extern "C" __attribute__((device)) float helper(float x) { return 3 * x; }'
    options = (
        "-fgpu-rdc",
        "--offload-arch=gfx90a",
        "--offload-arch=gfx1100",
        "-nogpuinc",
        "-nogpulib",
    )
    run(program("clang-22"), *options, "-O3", "-c", save("helper.hip", source))
    run(program("clang-22"), "-c", save("host.c", "int host;"))
    run(program("llvm-ar-22"), "rc", "lib.a", "host.o", "helper.o")
    for files in ({"module": [MAIN, "helper.o"]}, {"module": MAIN, "libraries": "lib.a"}):
        assert len(bcresolve.compile(target="gfx90a,gfx1100", **files).kernels) == 2


def test_a_function_that_only_assembly_names_stays():
    module = """define hidden void @helper() { ret void }
      define amdgpu_kernel void @k() {
        call void asm sideeffect "s_add_u32 s4, s4, helper@rel32@lo+4", "~{s4}"()
        ret void
      }"""
    assert bcresolve.compile(module, "gfx90a").kernels


def test_an_old_size_of_hidden_arguments_binds_only_a_module_that_may_read_them():
    old = '"amdgpu-implicitarg-num-bytes"="56"'
    harmless = kernel_calling("__ocml_sin_f32", extra=old)
    assert bcresolve.compile(harmless, "gfx90a").plan.code_object_version == 4
    assert bcresolve.compile(harmless, "gfx90a", code_object_version=5).kernels
    assert bcresolve.compile(harmless, "gfx11-generic").kernels
    refusal(ErrorCode.CONFLICT, INPUTS / "hidden-args-56.ll", "gfx90a", code_object_version=5)


def test_an_object_that_needs_the_device_libraries_is_told_why_it_cannot_have_them():
    source = save("k.ll", kernel_calling("__ocml_sin_f32"))
    run(program("llc-22"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", source)
    assert "in place of the object" in refusal(ErrorCode.UNDEFINED_SYMBOL, "k.o")


def test_assembly_assembles_to_the_same_instructions():
    save("k.ll", kernel_calling("__ocml_sin_f32"))
    command("compile", "k.ll", "-t", "gfx90a", "-o", "k.co")
    save("k.s", command("compile", "k.ll", "-t", "gfx90a", "-S", "-o", "-").stdout)
    run(
        program("clang-22"),
        "--target=amdgcn-amd-amdhsa",
        "-mcpu=gfx90a",
        "-mcode-object-version=5",
        "-c",
        "k.s",
    )
    command("compile", "k.o", "-o", "again.co")
    assert instructions("again.co", "k") == instructions("k.co", "k")
