"""Kernel facts against llvm-readelf, and `inspect` against real HIP on the mock driver."""

import json
import random
import re
import sys
from pathlib import Path

import pytest

import bcresolve
from kernels import clang_hip, command, kernel_calling, save
from parts import BUILD, hip_library, mock_gpu, program, run

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")
SOURCE = """
extern "C" __global__ void k(float *p, int n, char c) {
  p[n] = c * __builtin_amdgcn_workgroup_size_x();
}
extern "C" __global__ __attribute__((amdgpu_num_vgpr(12), amdgpu_num_sgpr(24)))
__attribute__((amdgpu_flat_work_group_size(1, 128))) void spills(volatile float *p, int n) {
  static __attribute__((shared)) volatile float shared[77];
  float kept[40], stack[300];
  _Pragma("unroll") for (int i = 0; i < 40; ++i) kept[i] = p[i];
  stack[n] = shared[n];
  asm volatile("" : : "a"(n), "v"(&stack[0]));
  _Pragma("unroll") for (int i = 0; i < 40; ++i) p[i] = kept[i];
}"""
KEYS = {
    "vgprs": "vgpr_count",
    "agprs": "agpr_count",
    "sgprs": "sgpr_count",
    "vgpr_spills": "vgpr_spill_count",
    "sgpr_spills": "sgpr_spill_count",
    "lds_bytes": "group_segment_fixed_size",
    "scratch_bytes": "private_segment_fixed_size",
    "wave_size": "wavefront_size",
    "max_workgroup_size": "max_flat_workgroup_size",
}


def kernels_by_readelf(path):
    notes = run(program("llvm-readelf-22"), "--notes", path).stdout
    for text in re.split(r"(?m)^  - (?=\.)", notes)[1:]:
        own = dict(re.findall(r"(?m)^(?:    )?\.(\w+): +(\S+)", text))
        arguments = [
            dict(re.findall(r"(?m)^(?:        )?\.(\w+): +(\S+)", each))
            for each in re.split(r"(?m)^      - (?=\.)", text)[1:]
        ]
        yield {
            "name": own["name"],
            **{ours: int(own.get(theirs, 0)) for ours, theirs in KEYS.items()},
            "arguments": [(a["value_kind"], int(a["offset"]), int(a["size"])) for a in arguments],
        }


def kernels_in(result):
    for kernel in json.loads(result.stdout)["results"][0]["kernels"]:
        arguments = [(each["kind"], each["offset"], each["size"]) for each in kernel["arguments"]]
        yield {**{key: kernel[key] for key in ("name", *KEYS)}, "arguments": arguments}


@pytest.mark.parametrize("version", [4, 5, 6])
def test_kernels_equal_readelfs(version):
    options = (f"-mcode-object-version={version}", "--offload-arch=gfx90a", "-nogpulib")
    module = clang_hip(SOURCE, "k.bc", *options, "-c", "-emit-llvm")
    ours = list(kernels_in(command("compile", module, "-o", "k.co", "--json")))
    assert ours == list(kernels_by_readelf("k.co"))
    assert ours == list(kernels_in(command("inspect", "k.co", "--json")))
    assert all(ours[1][key] > 0 for key in KEYS if key != "sgpr_spills")
    assert [kernel.vgprs for kernel in bcresolve.inspect("k.co").kernels] == [
        kernel["vgprs"] for kernel in ours
    ]
    table = command("inspect", "k.co").stdout.splitlines()
    figures = [str(ours[1][key]) for key in KEYS]
    assert table[2].split() == [*figures, "8", "chip", "spills", "[spills]"]


def ours(target, **options):
    return lambda: save("k.co", bcresolve.compile(KERNEL, target, **options).data)


def unlinked(link=True):
    def make():
        options = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "--amdhsa-code-object-version=4")
        source = save("k.ll", KERNEL if link else "define amdgpu_kernel void @k() { ret void }")
        run(program("llc-22"), *options, "-filetype=obj", source)
        if link:
            run(program("ld.lld-22"), "-shared", "k.o", "-o", "k.co")
        return "k.co" if link else "k.o"

    return make


def with_unused_symbol():
    """As LLVM 15 leaves one for each variable in LDS, all through Debian's rocSPARSE."""
    options = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "--amdhsa-code-object-version=4")
    source = save("k.ll", 'module asm ".globl lone"\ndefine amdgpu_kernel void @k() { ret void }')
    run(program("llc-22"), *options, "-filetype=obj", source)
    run(program("ld.lld-22"), "-shared", "k.o", "-o", "k.co")
    assert " U lone" in run(program("llvm-nm-22"), "--dynamic", "k.co").stdout
    return "k.co"


def clangs(*options, version=22):
    targets = ("--offload-arch=gfx90a", "--offload-arch=gfx1030", "-mcode-object-version=4")
    source = 'extern "C" __global__ void k(int *p) { *p = 1; }'
    return lambda: clang_hip(source, "k.co", *targets, *options, version=version)


@pytest.mark.parametrize(
    ("make", "gpu", "hip", "cause"),
    [
        (ours("gfx90a"), "gfx90a", "6.3", None),
        (ours("gfx90a"), "gfx1030", "6.3", "chip"),
        (ours("gfx90a:xnack-"), "gfx90a", "6.3", None),
        (ours("gfx90a:xnack+"), "gfx90a", "6.3", "xnack"),
        (ours("gfx90a:sramecc+,gfx90a:sramecc-"), "gfx90a", "6.3", None),
        (ours("gfx90a", code_object_version=6), "gfx90a", "6.3", None),
        (ours("gfx90a", code_object_version=4), "gfx90a", "5.2", None),
        (ours("gfx90a", code_object_version=5), "gfx90a", "5.2", "version"),
        (ours("gfx942", code_object_version=4), "gfx942", "5.2", "version"),
        (ours("gfx10-3-generic"), "gfx1030", "6.3", "version"),
        (unlinked(), "gfx90a", "6.3", "symbols"),
        (with_unused_symbol, "gfx90a", "6.3", None),
        (with_unused_symbol, "gfx90a", "5.2", None),
        (unlinked(link=False), "gfx90a", "6.3", "linking"),
        (clangs(), "gfx1030", "5.2", None),
        (clangs(), "gfx906", "6.3", "chip"),
        (clangs("--offload-compress", version=19), "gfx1030", "6.3", None),
        (clangs("--offload-compress", version=19), "gfx1030", "5.2", "version"),
        (clangs("--offload-compress"), "gfx1030", "6.3", "version"),
    ],
)
@pytest.mark.filterwarnings("ignore::bcresolve.BcresolveWarning")
def test_inspect_agrees_with_hip(make, gpu, hip, cause):
    library = hip_library() if hip == "6.3" else next(Path("/usr/lib").glob("*/libamdhip64.so.5"))
    path, variables = make(), mock_gpu(gpu)
    loader = Path(__file__).parents[1] / "support/load_in_hip.py"
    # HIP 5.2 aborts on some of these, so a shell turns every failure into one status.
    script = (
        "sh",
        "-c",
        '"$@" || exit 1',
        "sh",
        sys.executable,
        loader,
        library,
        json.dumps({str(path): ["k"]}),
    )
    run(*script, variables=variables, status=int(bool(cause)))

    words = ("inspect", path, "--hip-library", library, "--sysroot=/", "--json")
    result = command(*words, variables=variables, status=int(bool(cause)))
    checks = json.loads(result.stdout)["results"][0]["checks"]
    failures = [check for check in checks if check["status"] == "failed"]
    assert [check["name"] for check in failures] == [cause] * bool(cause)
    assert all(check["fix"] for check in failures)


def test_a_target_stands_for_the_gpu():
    data = bcresolve.compile(KERNEL, "gfx90a:sramecc+:xnack-").data
    for target, causes in [
        ("gfx90a", []),
        ("gfx90a:sramecc-:xnack+", ["xnack", "sramecc"]),
        ("gfx942", ["chip"]),
    ]:
        inspection = bcresolve.inspect(data, target)
        assert [c.name for c in inspection.checks if c.status == bcresolve.Status.FAILED] == causes
        assert bool(inspection) == (not causes)


def test_a_mode_is_a_condition_only_if_the_other_has_no_code():
    for targets, is_conditional in [
        ("gfx90a:xnack+", True),
        ("gfx90a:xnack+,gfx90a:xnack-", False),
    ]:
        data = bcresolve.compile(KERNEL, targets, code_object_version=4).data
        checks = bcresolve.inspect(data, "gfx90a").checks
        assert ("if xnack is on" in checks[-1].text) == is_conditional


def test_the_bundles_inside_a_program_are_read():
    options = ("--offload-arch=gfx90a", "-nogpuinc", "-nogpulib", "-fPIC", "-c")
    launch = """struct dim3 { unsigned x, y, z; };
      extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);"""
    for name, more in (("a", ()), ("b", ("--offload-compress",)), ("c", ())):
        source = launch + f'extern "C" __attribute__((global)) void {name}() {{}}'
        run(program("clang-22"), *options, *more, save(f"{name}.hip", source))
    run(program("ld.lld-22"), "-shared", "a.o", "b.o", "c.o", "-o", "program.so")
    assert [kernel.name for kernel in bcresolve.inspect("program.so").kernels] == ["a", "b", "c"]


def test_a_report_of_megabytes_is_whole():
    arguments = ", ".join(f"i32 %a{index}" for index in range(400))
    module = "".join(
        f"define amdgpu_kernel void @k{index}({arguments}) {{ ret void }}\n" for index in range(60)
    )
    save("k.co", bcresolve.compile(module, "gfx90a").data)
    printed = command("inspect", "k.co", "--json").stdout
    [result] = json.loads(printed)["results"]
    assert len(printed) > 2**20
    assert result["file"] == "k.co"
    assert [len(kernel["arguments"]) for kernel in result["kernels"]] == [400] * 60


def test_tritons_code_object_is_read():
    script = save(
        "make.py",
        """import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
@triton.jit
def double(p):
    tl.store(p + tl.arange(0, 256), 2 * tl.load(p + tl.arange(0, 256)))
source = triton.compiler.ASTSource(double, {"p": "*fp32"})
compiled = triton.compile(source, target=GPUTarget("hip", "gfx942", 64))
open("k.co", "wb").write(compiled.asm["hsaco"])
""",
    )
    run(sys.executable, script)
    result = command("inspect", "k.co", "-t", "gfx942", "--json")
    assert list(kernels_in(result)) == list(kernels_by_readelf("k.co")) != []


def test_a_cut_or_foreign_file_gets_a_clear_error():
    whole = [Path(make()).read_bytes() for make in (ours("gfx90a"), clangs())]
    whole.append(Path(clangs("--offload-compress")()).read_bytes())
    cases = [(data[:size], "cut short") for data in whole for size in (30, 70, 300, len(data) - 9)]
    cases += [
        (b"", "empty"),
        (KERNEL.encode(), "neither"),
        (bcresolve.link(KERNEL, "gfx90a").data, "bitcode"),
        ((BUILD / "test/mock-driver/libmock-driver.so").read_bytes(), "another processor"),
    ]
    for data, cause in cases:
        stderr = command("inspect", save("file", data), status=1).stderr
        assert re.search(f"error: .*file.*{cause}.*\n(.*\n)*  fix: ", stderr)

    # `compile` reads objects and bundles with the same code, and starts no HIP.
    resolver = bcresolve.Resolver()
    generator = random.Random(1)
    for data in (Path(unlinked(link=False)()).read_bytes(), *whole[1:]):
        for _ in range(200):
            damaged = bytearray(data)
            damaged[generator.randrange(min(len(data), 4096))] = generator.randrange(256)
            with pytest.raises(bcresolve.Error):
                resolver.compile([damaged], "gfx1100")
