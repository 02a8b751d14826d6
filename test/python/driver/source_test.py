"""HIP and OpenCL source as an input."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import bcresolve
from bcresolve import ErrorCode, Source
from code_objects import load_in_hip
from kernels import command, emulate, function_calling, save
from parts import INPUTS, device_libraries, hip_library, program, run


def storing(value, before=""):
    return f'{before}\nextern "C" __global__ void k(int *p) {{ *p = {value}; }}\n'


def stored(output, kernel="k"):
    value = np.zeros(1, np.int32)
    emulate(output, value, kernel=kernel)
    return value[0]


@pytest.fixture(scope="module")
def resolver():
    """One for all, so that the header is parsed once."""
    return bcresolve.Resolver(device_lib_path=device_libraries(), environment={})


def refusal(resolver, source, **options):
    with pytest.raises(bcresolve.Error) as raised:
        resolver.compile(source, "gfx90a", **options)
    return raised.value


@pytest.mark.usefixtures("rocm")
@pytest.mark.parametrize("name", ["gelu.hip", "gelu.cl"])
def test_the_commands_take_a_file(name):
    command("compile", INPUTS / name, "-t", "gfx90a,gfx1100", "-o", "k.co", "--strict")
    load_in_hip("k.co", "gelu_add", "gfx1100")
    command("link", INPUTS / name, "-t", "gfx90a", "-o", "k.bc")
    x, out = np.linspace(-3, 3, 64, dtype="f"), np.zeros(64, "f")
    for code in (Path("k.co"), bcresolve.compile("k.bc")):
        emulate(code, x, 0 * x, out, 64, kernel="gelu_add", block=64)
        inner = 0.7978845608 * (x + 0.044715 * x**3)
        np.testing.assert_allclose(out, x * (1 + np.tanh(inner)) / 2, atol=1e-6)
    assert "ocml.bc" in command("ls", "gfx90a", "--for", INPUTS / name).stdout


@pytest.mark.usefixtures("rocm")
def test_the_flags_and_a_file_as_people_save_it():
    os.makedirs("my src/deep")
    os.mkdir("inc")
    save("my src/near.h", "#define NEAR 1\n")
    save("inc/far.h", "#define FAR 20\n")
    text = '#include "../near.h"\n#include <far.h>\n#include <hip/hip_runtime.h>\n// café\n'
    text += "template <int N> __global__ void k(int *p) { *p = NEAR + FAR + GIVEN + N; }\n"
    text += "static_assert(__cplusplus >= 202002);\n"
    path = save('my src/deep/a"b.HIP', ("\ufeff" + text).replace("\n", "\r\n"))
    words = ("compile", path, "-t", "gfx90a", "-Iinc", "-D", "GIVEN=300", "--std=c++20")
    shown = command(*words, "--name", "k<4000>", "-o", "k.co", "--json").stdout
    symbols = json.loads(shown)["results"][0]["symbols"]
    assert stored(Path("k.co"), symbols["k<4000>"]) == 4321
    for input_file in (path, "inc/far.h", "my src/near.h"):
        before = Path(input_file).read_bytes()
        command("link", *words[1:], "-o", input_file, status=1)
        assert Path(input_file).read_bytes() == before


def test_sources_mix_with_each_other_with_ir_and_with_libraries(resolver):
    declarations = """__device__ int twice(int);
      extern "C" { __device__ int half_of(int); __device__ float f(float); }"""
    main = storing("twice(half_of(8)) + f(0)", declarations)
    inputs = [Source(main), Source("__device__ int twice(int x) { return 2 * x; }")]
    inputs += [function_calling("f", "__ocml_cos_f32")]
    library = Source("int half_of(int x) { return x / 2; }", "opencl")
    assert stored(resolver.compile(inputs, "gfx90a", libraries=library)) == 9


def test_headers_in_memory_and_name_expressions(resolver):
    text = """#include "lib/a.h"
      #include <hip/hip_fp16.h>
      #include <stdint.h>
      namespace n { template <class T> __global__ void k(int32_t *p) { *p = sizeof(T) + B; } }
      static __device__ int counter;"""
    headers = {"lib/a.h": '#pragma once\n#include "b.h"', "lib/b.h": "enum { B = 10 };"}
    names = ["n::k<__half>", "&n::k<double>", "counter"]
    output = resolver.compile(Source(text, headers=headers, names=names), "gfx90a")
    assert [stored(output, name) for name in names[:2]] == [12, 18]
    exported = run(program("llvm-nm-22"), "--dynamic", save("k.co", output.data)).stdout.split()
    assert set(output.symbols) == set(names)
    assert set(output.symbols.values()) <= set(exported)
    assert "absent" in str(refusal(resolver, Source(text, headers=headers, names="absent<int>")))


def test_a_macro_that_the_header_tests_is_defined_before_it(resolver):
    adding = Source(storing("__half2int_rn(__float2half(N) + __float2half(2))"))
    assert stored(resolver.compile(adding, "gfx90a", defines={"N": 1})) == 3
    without = {"N": 1, "__HIP_NO_HALF_OPERATORS__": None, "__HIP_NO_HALF_CONVERSIONS__": None}
    assert refusal(resolver, adding, defines=without).code == ErrorCode.SOURCE
    assert stored(resolver.compile(adding, "gfx90a", defines=["N=F(2)", "F(x)=2*x"])) == 6
    assert "'N'" in str(refusal(resolver, adding))


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, 32), ({"wave_size": 64}, 64), ({"daz": True}, 0), ({"code_object_version": 4}, 32)],
)
def test_the_options_reach_clang(options, expected):
    text = "kernel void k(global int *p) { *p = (as_float(*p + 4) * 0.5f > 0) * WAVE; }"
    wave = {"WAVE": "__builtin_amdgcn_wavefrontsize()"}
    output = bcresolve.compile(
        Source(text, "opencl"), "gfx1100", built_in=True, defines=wave, **options
    )
    assert stored(output) == expected
    assert output.plan.code_object_version == options.get("code_object_version", 5)


def test_an_error_is_clangs_with_its_place(resolver):
    source = Source('\n#include "a.h"\n', name="mine.hip", headers={"a.h": "int f() { return y; }"})
    error = refusal(resolver, source)
    assert error.code == ErrorCode.SOURCE
    assert error.message == "a.h:1:18: use of undeclared identifier 'y'"
    found = json.loads(error.report.json)
    assert found["location"] == {"file": "a.h", "line": 1, "column": 18}
    assert found["notes"][0]["text"].splitlines() == [
        "In file included from mine.hip:2:",
        "a.h:1:18: error: use of undeclared identifier 'y'",
        "    1 | int f() { return y; }",
        "      |                  ^",
    ]
    assert "c++99" in str(refusal(resolver, Source(""), std="c++99"))
    with pytest.warns(bcresolve.BcresolveWarning, match="source.hip:2:") as caught:
        resolver.compile(Source(storing("1.5")), "gfx90a")
    assert [each.message.code for each in caught] == [bcresolve.WarningCode.SOURCE]


def test_source_in_memory_reads_only_the_named_folders(resolver, monkeypatch):
    os.makedirs("named/deep")
    save("named/in.h", "7")
    secret = Path(save("secret.h", "8")).resolve()
    os.symlink(Path("named").resolve(), "named/deep/link")
    monkeypatch.setenv("CPATH", str(secret.parent))

    def reading(directive):
        return Source(storing(f"\n{directive}\n"))

    assert stored(resolver.compile(reading('#include "in.h"'), "gfx90a", include_dirs="named")) == 7
    for path in (secret, "secret.h", "../secret.h", "deep/link/../secret.h", "/etc/hostname"):
        for directive in (f'#include "{path}"', f"#embed <{path}>"):
            error = refusal(resolver, reading(directive), include_dirs="named")
            assert "file not found" in error.message
    assembly = Source(storing(f'1; asm(".incbin \\"{secret}\\"")'))
    assert refusal(resolver, assembly).code == ErrorCode.INVALID_MODULE


ENDLESS = """template <int N, class T> struct A { A<N - 1, T *> a; A<N - 1, T[1]> b; };
template <class T> struct A<0, T> {};
A<60, int> a;"""


def test_what_has_no_end_is_stopped_and_the_next_job_works():
    resolver = bcresolve.Resolver(built_in=True, timeout=2)
    bomb = {"a.h": '#if __INCLUDE_LEVEL__ < 60\n#include "a.h"\n#include "a.h"\n#endif'}
    os.mkfifo("pipe.h")
    for source, code in [
        (Source('#include "a.h"', "opencl", headers=bomb), ErrorCode.CHILD_PROCESS),
        (Source(ENDLESS), ErrorCode.CHILD_PROCESS),
        (Source("#pragma clang __debug crash", "opencl"), ErrorCode.SOURCE),
        (save("k.cl", '#include "pipe.h"'), ErrorCode.SOURCE),
    ]:
        assert refusal(resolver, source).code == code
        good = Source("kernel void k(global int *p) { *p = 5; }", "opencl")
        assert stored(resolver.compile(good, "gfx90a")) == 5


def test_the_cache_follows_every_file_that_was_read_or_sought():
    resolver = bcresolve.Resolver(built_in=True, cache_dir="cache", timing=True)
    for folder in ("first", "second"):
        os.mkdir(folder)
    path = save("k.cl", "#include <sub/n.h>\nkernel void k(global int *p) { *p = N; }")

    def compile_one():
        output = resolver.compile(path, "gfx90a", include_dirs=["first", "second", "later"])
        return stored(output), bool(json.loads(output.plan.report.json)["timing"])

    def write(folder, number):
        os.makedirs(f"{folder}/sub", exist_ok=True)
        save(f"{folder}/sub/n.h", f"#define N {number}")

    for folder, number in [("later", 1), ("later", 2), ("second", 3), ("first", 4)]:
        write(folder, number)
        assert [compile_one(), compile_one()] == [(number, True), (number, False)]
    shutil.rmtree("first")
    assert compile_one()[0] == 3


def test_the_cache_tells_an_empty_header_from_none():
    resolver = bcresolve.Resolver(built_in=True, cache_dir="cache")
    probe = '#if __has_include("n.h")\n#define N 1\n#else\n#define N 0\n#endif'
    path = save("k.hip", storing("N", probe))
    assert stored(resolver.compile(path, "gfx90a")) == 0
    save("n.h", "")
    assert stored(resolver.compile(path, "gfx90a")) == 1
    os.remove("n.h")
    assert stored(resolver.compile(path, "gfx90a")) == 0


def test_hips_header_is_the_installs_if_it_is_right_and_clang_can_parse_it(rocm):
    version = Source(
        storing("HIP_VERSION / 100000", "#ifndef __HIP_PLATFORM_AMD__\n#error\n#endif")
    )
    library = rocm.parents[1] / "lib/libhiprtc-builtins.so"
    library.parent.mkdir()
    library.symlink_to(next(Path("/usr/lib").glob("*/libhiprtc-builtins.so.5")))
    assert stored(bcresolve.compile(version, "gfx90a")) == 603
    assert (
        stored(bcresolve.compile(Source(storing("__int2float_ru(16777217)")), "gfx90a"))
        == 2**24 + 2
    )
    library.unlink()

    later = library.with_suffix(".so.7.1.0")
    library.symlink_to(later)
    real = hip_library().with_name(library.name).read_bytes()
    later.write_bytes(real.replace(b"HIP_PI_F", b"HIP_IP_F"))
    assert stored(bcresolve.compile(version, "gfx90a")) == 701
    assert stored(bcresolve.compile(Source(storing("int(HIP_PI_F)")), "gfx90a")) == 3
    with pytest.raises(bcresolve.Error, match="typo"):
        bcresolve.compile(Source(storing("HIP_PI_F + typo")), "gfx90a")
    later.unlink()
    later.write_bytes(real.replace(b"typedef long", b"typedef lung") + b"\0")
    assert stored(bcresolve.compile(version, "gfx90a")) == 603


def test_a_files_name_does_not_decide_what_is_included(resolver):
    given = {"n.h": "#define N 2"}
    save("n.h", "#define N 1")
    for source in (
        Source(storing("N", '#include "n.h"'), name="n.h", headers=given),
        Source(Path(save("k.hip", storing("N", '#include "n.h"'))), headers=given),
        Source(Path(save("j.hip", storing("N", "#include <n.h>"))), headers=given),
    ):
        assert stored(resolver.compile(source, "gfx90a")) == 2
    named = Source(storing("sizeof(__FILE__) * 10 + __LINE__"), name="my.hip")
    assert stored(resolver.compile(named, "gfx90a")) == 72


@pytest.mark.parametrize(
    ("text", "options", "message", "fix"),
    [
        (b"void f() {\n", {}, "my.hip:2:1: expected '}'", "correct the source"),
        ("void f();".encode("utf-16"), {}, "detected in 'my.hip'", "UTF-8"),
        (storing("1").encode(), {"defines": ["T=float"]}, "hiprtc_runtime.h", "use T too"),
    ],
)
def test_an_error_names_no_file_of_ours(resolver, text, options, message, fix):
    error = refusal(resolver, Source(text, name="my.hip"), **options)
    assert message in error.message
    assert fix in error.fix
    assert "/(" not in str(error)
