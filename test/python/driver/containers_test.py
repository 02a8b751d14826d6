"""`inspect` on what today's compilers and packages hold, and on what people ask of a kernel."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import bcresolve
from kernels import command, kernel_calling, save
from parts import INPUTS, hip_library, program, run

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")
OLD_HIP = next(Path("/usr/lib").glob("*/libamdhip64.so.5"), None)


def checks_of(file, *words, status=0, variables=None):
    shown = command("inspect", file, *words, "--json", status=status, variables=variables).stdout
    checks = json.loads(shown)["results"][0]["checks"]
    return {(each["name"], each["status"]): each["message"] for each in checks}


def host_object(*options):
    source = """struct dim3 { unsigned x, y, z; };
      extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
      extern "C" __attribute__((global)) void k(int *p) { *p = 1; }"""
    words = ("--offload-arch=gfx90a", "-nogpuinc", "-nogpulib", "-mcode-object-version=4", "-fPIC")
    run(program("clang-22"), *words, "-c", *options, save("k.hip", source))
    return "k.o"


def bundle(**entries):
    """By clang's own tool. The SPIR-V is only a magic number: nothing here reads it."""
    ids = {"amdgcnspirv": "hip-spirv64-amd-amdhsa--amdgcnspirv"}
    targets = [ids.get(name, f"hipv4-amdgcn-amd-amdhsa--{name}") for name in entries]
    inputs = [f"--input={save(name, data)}" for name, data in entries.items()]
    words = ("--type=o", f"--targets=host-x86_64-unknown-linux-gnu,{','.join(targets)}")
    run(program("clang-offload-bundler-22"), *words, "--input=/dev/null", *inputs, "--output=b.co")
    return "b.co"


def test_spirv_is_named_with_the_hip_that_compiles_it():
    spirv, native = b"\x03\x02\x23\x07", bcresolve.compile(KERNEL, "gfx90a").data
    for entries in ({"amdgcnspirv": spirv}, {"amdgcnspirv": spirv, "gfx90a": native}):
        file = bundle(**entries)
        assert "HIP 6.4" in checks_of(file)["code", "passed"]
        checks = checks_of(file, "-t", "gfx1100", "--hip-library", hip_library(), status=1)
        assert "does not load SPIR-V" in checks["version", "failed"]
        assert ("chip", "failed") not in checks
    assert ("loads", "passed") in checks_of(file, "-t", "gfx90a", "--hip-library", hip_library())


def test_a_kpack_is_named_and_sought():
    """Made here, after the description in the source of AMD's rocm-kpack."""
    path = b"../.kpack/blas_@GFXARCH@.kpack"
    marker = (
        b"\x82\xabkernel_name\xa1k\xb2kpack_search_paths\x91" + bytes([0xA0 + len(path)]) + path
    )
    text = '.section .hip_fatbin,"a",@nobits\n.zero 64\n.section .rocm_kpack_ref,"a"\n'
    run(program("clang-22"), "-c", save("k.s", text + f".byte {', '.join(map(str, marker))}\n"))
    os.makedirs("sdk/lib")
    run(program("ld.lld-22"), "-shared", "k.o", "-o", "sdk/lib/libblas.so.1")
    os.symlink("sdk/lib/libblas.so.1", "libblas.so")
    archive = Path("sdk/.kpack/blas_gfx942.kpack").resolve()
    assert str(archive) in checks_of("libblas.so", "-t", "gfx942", status=1)["kpack", "failed"]
    archive.parent.mkdir()
    archive.touch()
    for words in ((), ("-t", "gfx942")):
        assert str(archive) in checks_of("libblas.so", *words)["kpack", "passed"]
    assert "gfx1100.kpack" in checks_of("libblas.so", "-t", "gfx1100", status=1)["kpack", "failed"]


def test_a_file_of_debug_information_is_called_so():
    run(program("ld.lld-22"), "-shared", host_object(), "-o", "k.so")
    run(program("llvm-objcopy-22"), "--only-keep-debug", "k.so", "k.debug")
    assert "debug information" in command("inspect", "k.debug", status=1).stderr


@pytest.mark.parametrize("options", [("--offload-new-driver", "-fgpu-rdc"), ("-fgpu-rdc",)])
def test_an_objects_bitcode_shows_its_kernels(options):
    inspection = bcresolve.inspect(host_object(*options), "gfx90a")
    assert [kernel.name for kernel in inspection.kernels] == ["k"]
    assert [each.name for each in inspection.checks if each.status.name == "FAILED"] == ["linking"]


def test_compression_inside_a_program_is_too_new_for_hip_5():
    words = ("-t", "gfx90a", "--hip-library", OLD_HIP)
    assert ("loads", "passed") in checks_of(host_object(), *words)
    checks = checks_of(host_object("--offload-compress"), *words, status=1)
    assert "compressed" in checks["version", "failed"]


@pytest.mark.parametrize("flags", [1, 13])
def test_a_kernel_that_calls_the_host_needs_pcie_atomics(sysroot, flags):
    nodes = sysroot / "sys/class/kfd/kfd/topology/nodes"
    for name, text in {
        "0": "cpu_cores_count 4",
        "1": "simd_count 4\ngfx_target_version 90010",
        "1/io_links/0": f"node_to 0\nflags {flags}",
    }.items():
        (nodes / name).mkdir(parents=True)
        (nodes / name / "properties").write_text(text)
    modules = [INPUTS / "printf-plain.ll", kernel_calling("__ocml_sin_f32", name="quiet")]
    file = save("k.co", bcresolve.compile(modules, "gfx90a").data)
    checks = checks_of(file, "--hip-library", hip_library(), status=int(flags > 1))
    assert ("will not launch k," in checks.get(("atomics", "failed"), "")) == (flags > 1)


def test_a_dynamic_stack_is_marked():
    command("compile", INPUTS / "recursion.ll", "-t", "gfx90a", "-o", "k.co")
    assert "depth  [dynamic stack" in command("inspect", "k.co").stdout


@pytest.mark.parametrize("package", ["torch", "_rocm_sdk_core"])
def test_every_command_takes_the_hip_of_a_wheel(package):
    folder = Path("venv/lib/python3.12/site-packages", package).resolve()
    folder.mkdir(parents=True)
    (folder / "lib").symlink_to(hip_library().parent)
    variables = {"VIRTUAL_ENV": Path("venv").resolve()}
    file = save("k.co", bcresolve.compile(KERNEL, "gfx90a").data)
    for words in (("inspect", file, "-t", "gfx90a"), ("doctor",), ("verify", "gfx90a")):
        assert f"HIP 6.3 ({folder}" in command(*words, variables=variables).stdout
    shutil.rmtree("venv")


def test_hip_may_not_know_a_late_member_of_a_family():
    file = save("k.co", bcresolve.compile(KERNEL, "gfx11-generic,gfx90a").data)
    assert ("chip", "warning") in checks_of(file, "-t", "gfx1153")
    assert ("chip", "warning") not in checks_of(file, "-t", "gfx1151")


@pytest.mark.parametrize(
    ("target", "wave_size"), [("gfx90a", 64), ("gfx1100", 32), ("gfx1100", 64)]
)
def test_the_disassembly_is_llvm_objdumps(target, wave_size):
    inputs = [INPUTS / "recursion.ll", KERNEL]
    file = save("k.co", bcresolve.compile(inputs, target, wave_size=wave_size).data)
    theirs = run(
        program("llvm-objdump-22"), "-d", f"--mattr=+wavefrontsize{wave_size}", file
    ).stdout
    expected = {int(at, 16): text for text, at in re.findall(r"(?m)^\t(.*?) *// (\w+):", theirs)}
    shown = command("inspect", "-S", file).stdout
    ours = {int(at, 16): text for text, at in re.findall(r"(?m)^  (.*?) *; (\w+)$", shown)}
    assert ours.items() <= expected.items()
    assert {expected[at].split()[0] for at in expected.keys() - ours} <= {"s_nop", "s_code_end"}
    assert {"k", "depth", "walk"} <= set(re.findall(r"(?m)^(\w+):", shown))


def test_too_much_lds_lists_the_variables_by_size():
    source = """__device__ __noinline__ int helper(int i) {
        __shared__ volatile int mid[8000]; return mid[i]; }
      __global__ void fits(int *p) { __shared__ volatile int other[10000]; *p = other[*p]; }
      __global__ void k(int *p) {
        __shared__ volatile int small[4], large[9000];
        *p = small[*p] + large[*p] + helper(*p); }"""
    for as_text in (False, True):
        with pytest.raises(bcresolve.Error) as raised:
            bcresolve.compile(bcresolve.Source(source), "gfx90a", text=as_text)
        assert re.findall(r"(\d+) bytes: .*::(\w+)", str(raised.value)) == [
            ("36000", "large"),
            ("32000", "mid"),
            ("16", "small"),
        ]
