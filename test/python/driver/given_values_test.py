"""Switches and paths as people give them, and files as their tools change them."""

import os
import shutil
import typing
from pathlib import Path

import pytest

import bcresolve
from bcresolve import ErrorCode
from kernels import command, function_calling, kernel_calling, save
from parts import BIN_DIR, BUILD, device_libraries, program, run

KERNEL = kernel_calling("__ocml_sin_f32")
SWITCHES = [
    name
    for name, kind in typing.get_type_hints(bcresolve.Options).items()
    if bool in typing.get_args(kind)
]


def rewrite_keeping_times(path, contents):
    before = os.stat(path)
    assert len(contents) == before.st_size
    # The file system's clock moves in steps.
    while os.stat(path).st_ctime_ns == before.st_ctime_ns:
        Path(path).write_bytes(contents)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("value", ["false", "0", "", b"no", 2, [False]])
def test_a_switch_takes_only_true_or_false(rocm, value):
    assert "unsafe_math" in SWITCHES
    resolver = bcresolve.Resolver()
    calls = [(bcresolve.compile, name) for name in (*SWITCHES, "text")]
    calls += [(resolver.compile, "quick"), (resolver.link, "text")]
    for call, name in calls:
        with pytest.raises(bcresolve.Error, match=f"{name} cannot be") as caught:
            call(KERNEL, "gfx90a", **{name: value})
        assert caught.value.code == ErrorCode.INVALID_ARGUMENT


def test_zero_and_one_are_switches(rocm):
    for value, name in ((0, "oclc_unsafe_math_off.bc"), (1, "oclc_unsafe_math_on.bc")):
        assert rocm / name in bcresolve.resolve("gfx90a", unsafe_math=value).paths


@pytest.mark.parametrize("home", ["~", "$HOME", "${HOME}"])
def test_every_path_may_start_at_the_home_folder(rocm, sysroot, monkeypatch, home):
    save("k.ll", kernel_calling("helper"))
    save("helper.ll", function_calling("helper", "__ocml_sin_f32"))
    os.mkdir("work")
    monkeypatch.chdir("work")
    monkeypatch.setenv("BCRESOLVE_SYSROOT", "/nonexistent")
    files = (f"{home}/k.ll", f"--library={home}/helper.ll", f"--cache-dir={home}/cache")
    command("compile", *files, f"--sysroot={home}", "-tgfx90a", f"-o{home}/k.co")
    assert (sysroot / "k.co").exists()
    assert any((sysroot / "cache").iterdir())

    for option, below in (
        ("rocm_path", "/opt/rocm"),
        ("device_lib_path", "/opt/rocm/amdgcn/bitcode"),
    ):
        assert bcresolve.resolve("gfx90a", **{option: home + below}).directory == rocm
    shown = command(
        "run", f"--sysroot={home}", "--", BUILD / BIN_DIR / "bcresolve", "ls", "gfx90a"
    ).stdout
    assert f"{rocm}/ocml.bc" in shown
    assert not os.listdir()


@pytest.mark.parametrize("value", ["~/{}", '"$HOME/{}"', " ~/{}\r"])
def test_every_variable_is_read_as_it_was_meant(sysroot, value):
    libraries = shutil.copytree(device_libraries("7.1"), sysroot / "root/opt/rocm/amdgcn/bitcode")
    variables = {"BCRESOLVE_SYSROOT": value.format("root"), "XDG_CACHE_HOME": value.format("xdg")}
    paths = command("ls", "gfx90a", variables=variables).stdout.splitlines()
    assert f"{libraries}/ocml.bc" in paths
    assert paths[-1].startswith(f"{sysroot}/xdg/bcresolve/")


def test_a_kept_resolver_sees_a_library_rewritten_with_its_old_time(rocm):
    def library(value):
        text = 'target triple = "amdgcn-amd-amdhsa"\n'
        text += f"define linkonce_odr float @__ocml_sin_f32(float %x) {{ ret float {value} }}"
        run(program("llvm-as-19"), save("ocml.ll", text))
        return Path("ocml.bc").read_bytes()

    save(rocm / "ocml.bc", library("2.0"))
    kept = bcresolve.Resolver(cache_dir="cache")
    old = kept.compile(KERNEL, "gfx90a")
    old_fingerprint = old.fingerprint
    rewrite_keeping_times(rocm / "ocml.bc", library("3.0"))
    new = kept.compile(KERNEL, "gfx90a")
    assert old.data != new.data == bcresolve.compile(KERNEL, "gfx90a").data
    assert new.fingerprint != old_fingerprint


def test_a_kept_resolver_sees_a_control_file_rewritten_with_its_old_time(rocm):
    kept = bcresolve.Resolver(device_lib_path=rocm)
    control = rocm / "oclc_isa_version_906.bc"
    assert control in kept.resolve("gfx906").paths
    rewrite_keeping_times(control, (rocm / "oclc_isa_version_908.bc").read_bytes())
    with pytest.raises(bcresolve.Error) as caught:
        kept.resolve("gfx906")
    assert caught.value.code == ErrorCode.DAMAGED_LIBRARY
