"""We replace and delete only what we made, and never change who can read a file."""

import os
import shlex
import stat
import struct
import subprocess
import time
from pathlib import Path

import pytest

import bcresolve
from kernels import clang_hip, command, function_calling, kernel_calling, save
from parts import BIN_DIR, BUILD, device_libraries, program, run

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")
HELPER = function_calling("helper", "__ocml_cos_f32")
ACL = "system.posix_acl_access"
OTHER_USER = 4321
LONG_AGO = (time.time() - 40 * 24 * 3600,) * 2


def link_to(output, *prefix):
    words = (BUILD / BIN_DIR / "bcresolve", "link", save("k.ll", KERNEL), "-t", "gfx90a", "-S")
    return subprocess.run([*prefix, *words, "-o", output], capture_output=True, check=False)


def access_of(path):
    status = os.stat(path)
    acl = os.getxattr(path, ACL) if ACL in os.listxattr(path) else None
    return status.st_mode, status.st_uid, status.st_gid, acl


def acl_with_reader(user):
    """Only the owner and `user` may read, though the mode's bits say that the group may."""
    nobody = 0xFFFFFFFF
    entries = [(1, 6, nobody), (2, 4, user), (4, 0, nobody), (16, 4, nobody), (32, 0, nobody)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


def age(folder):
    for path in (*folder.rglob("*"), folder):
        os.utime(path, LONG_AGO, follow_symlinks=False)


def environment(release="5.2.3"):
    lines = command("env", "--device-lib-path", device_libraries(release)).stdout
    return {name: Path(value) for name, _, value in (w.partition("=") for w in shlex.split(lines))}


@pytest.mark.parametrize("alias", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("verb", "victim"),
    [
        ("compile", "k.ll"),
        *((verb, name) for verb in ("compile", "link") for name in ("second.ll", "library.ll")),
        ("link", "opt/rocm/amdgcn/bitcode/ocml.bc"),
        ("compile", "opt/rocm/amdgcn/bitcode/oclc_isa_version_906.bc"),
    ],
)
def test_no_output_replaces_a_file_that_was_read(verb, victim, alias):
    inputs = (save("k.ll", KERNEL), save("second.ll", HELPER))
    library = save("library.ll", function_calling("unused", "__ocml_exp_f32"))
    before = Path(victim).read_bytes()
    if alias:
        alias(victim, "alias")
    output = "alias" if alias else f"./{victim}"
    refused = command(verb, *inputs, "--library", library, "-tgfx90a", "-o", output, status=1)
    assert f"cannot write '{output}': it is the " in refused.stderr
    assert Path(victim).read_bytes() == Path(output).read_bytes() == before


def test_no_output_replaces_the_file_on_stdin_or_a_bundle():
    save("k.ll", KERNEL)
    script = '"$0" compile - -t gfx90a -o k.ll <k.ll'
    assert "on stdin" in run("sh", "-c", script, BUILD / BIN_DIR / "bcresolve", status=1).stderr
    assert Path("k.ll").read_text() == KERNEL

    targets = ("--offload-arch=gfx90a", "--offload-arch=gfx906")
    source = "__global__ void k(int *p) { *p = 1; }"
    bundle = clang_hip(source, "both.bc", "-c", "-fgpu-rdc", "--gpu-bundle-output", *targets)
    assert "it is the input" in command("link", bundle, "-tgfx90a", "-o", bundle, status=1).stderr


def test_link_replaces_its_own_module():
    command("link", save("k.ll", KERNEL), save("second.ll", HELPER), "-tgfx90a", "-S", "-o", "k.ll")
    linked = Path("k.ll").read_text()
    assert "@helper(" in linked
    assert "define internal" in linked


def test_a_replaced_output_keeps_its_readers():
    os.mkdir("shared")
    outputs = [save(name, "old") for name in ("private", "listed", "shared/plain")]
    os.chmod("private", 0o600)
    os.setxattr("listed", ACL, acl_with_reader(OTHER_USER))
    # A new file there would inherit a reader that the old one lacks.
    os.chmod("shared/plain", 0o640)
    os.setxattr("shared", "system.posix_acl_default", acl_with_reader(OTHER_USER))
    for output in outputs:
        if os.geteuid() == 0:
            os.chown(output, OTHER_USER + 1, OTHER_USER + 2)
        before = access_of(output)
        assert link_to(output).returncode == 0
        assert "amdgpu_kernel" in Path(output).read_text()
        assert access_of(output) == before


def test_an_output_whose_owner_cannot_be_copied_is_written_in_place():
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(save("theirs", "old" * 100000), OTHER_USER, OTHER_USER)
    before = access_of("theirs")
    without_chown = (program("setpriv"), "--bounding-set=-chown", "--inh-caps=-chown")
    assert link_to("theirs", *without_chown).returncode == link_to("new").returncode == 0
    assert (access_of("theirs"), Path("theirs").read_text()) == (before, Path("new").read_text())

    os.link(save("theirs", "old"), "backup")
    assert b"remove the file first" in link_to("theirs", *without_chown).stderr
    assert Path("backup").read_text() == "old"
    assert not list(Path().glob(".bcresolve-*"))


def test_what_is_cached_or_generated_is_the_users_alone():
    for folder in ("cache", ".cache/bcresolve"):
        os.makedirs(folder)
        os.chmod(folder, 0o755)
    bcresolve.compile(KERNEL, "gfx90a", cache_dir="cache", quick=True)
    environment("10.1")
    made = [*Path("cache").iterdir(), *Path(".cache/bcresolve").rglob("*")]
    assert {"ocml.bc", "amdgcn"} <= {path.name for path in made}
    for path in made:
        assert path.is_symlink() or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def test_pruning_the_cache_removes_only_our_entries(monkeypatch):
    bcresolve.compile(KERNEL, "gfx90a", cache_dir="cache")
    ours = list(Path("cache").iterdir())
    names = ("llvmcache-0A1B", "Thin-12.tmp.o", "llvmcache.timestamp", "llvmcache-bcresolve-notes")
    theirs = [Path(save(f"cache/{name}", "a linker's")) for name in names]
    age(Path("cache"))
    monkeypatch.setenv("BCRESOLVE_CACHE_MIB", "1")
    large = "@table = addrspace(1) constant [8192 x i64] zeroinitializer\n"
    bcresolve.compile(large + KERNEL, "gfx90a", cache_dir="cache")
    assert not any(path.exists() for path in ours)
    assert all(path.read_text() == "a linker's" for path in theirs)


def test_env_keeps_what_was_installed_into_its_root():
    root = environment()["ROCM_PATH"]
    (root / "mylib").mkdir()
    mine = [Path(save(root / name, "my work")) for name in ("mylib/notes", "amdgcn/notes")]
    assert environment()["ROCM_PATH"] == root
    age(root)
    environment("7.1")
    assert all(path.read_text() == "my work" for path in mine)
    assert (root / "amdgcn/bitcode/ocml.bc").exists()


@pytest.mark.parametrize("name", ["ocml.bc", "hc.bc", "oclc_isa_version_9999.bc"])
def test_a_library_put_into_a_generated_folder_is_neither_lost_nor_served(name):
    first = environment("7.1")["DEVICE_LIB_PATH"]
    expected = {path.name: path.read_bytes() for path in first.iterdir()}
    (first / name).unlink(missing_ok=True)
    save(first / name, "my work")
    age(first)
    second = environment("7.1")["DEVICE_LIB_PATH"]
    assert {path.name: path.read_bytes() for path in second.iterdir()} == expected
    assert (first / name).read_text() == "my work"


def test_a_generated_folder_goes_after_a_month_without_use():
    old = environment("7.1")
    recent = environment("5.2.3")["ROCM_PATH"]
    lookalike = Path(".cache/bcresolve/0123456789abcdef")
    lookalike.mkdir()
    save(lookalike / "hc.bc", "my work")
    for folder in (old["ROCM_PATH"], old["DEVICE_LIB_PATH"], recent, lookalike):
        age(folder)
    os.utime(recent / "amdgcn/bitcode", follow_symlinks=False)
    environment("10.1")
    assert not old["ROCM_PATH"].exists()
    assert not old["DEVICE_LIB_PATH"].exists()
    assert recent.exists()
    assert (lookalike / "hc.bc").read_text() == "my work"
    assert (device_libraries("7.1") / "ocml.bc").exists()
