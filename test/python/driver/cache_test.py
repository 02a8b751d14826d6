"""The cache of compiled code, and the fingerprint that it goes by."""

import json
import os
import pickle
import random
import shutil
import signal
import warnings
from pathlib import Path

import pytest

import bcresolve
from kernels import children, command, function_calling, kernel_calling, save
from parts import BIN_DIR, BUILD, INPUTS, device_libraries, run

pytestmark = pytest.mark.usefixtures("rocm")

KERNEL = kernel_calling("__ocml_sin_f32")


def compile_cached(module=KERNEL, target="gfx90a", **options):
    output = bcresolve.compile(module, target, cache_dir="cache", **options)
    return output.data, json.loads(output.plan.report.json)["cached"]


def entries():
    return sorted(Path("cache").glob("llvmcache-*"))


def test_a_hit_needs_no_worker_and_has_the_same_result():
    first = bcresolve.compile(KERNEL, "gfx90a", cache_dir="cache")
    resolver = bcresolve.Resolver(cache_dir="cache")
    second = resolver.compile(KERNEL, "gfx90a")
    assert not children()
    assert (second.data, second.kernels) == (first.data, first.kernels)
    assert second.data == bcresolve.compile(KERNEL, "gfx90a").data
    assert pickle.loads(pickle.dumps(second)) == second


def test_a_hit_has_the_plan_of_a_compile_and_sees_a_damaged_library():
    libraries = Path(shutil.copytree(device_libraries("6.4.3"), "libraries"))
    resolver = bcresolve.Resolver(cache_dir="cache", device_lib_path=libraries)
    compiled, found = (resolver.compile(KERNEL, "gfx90a").plan for _ in range(2))
    assert json.loads(found.report.json) == {**json.loads(compiled.report.json), "cached": True}
    assert found.files == compiled.files
    assert found.files[0].name == "ocml.bc"
    (libraries / "ocml.bc").write_bytes(b"")
    with pytest.raises(bcresolve.Error) as raised:
        resolver.compile(KERNEL, "gfx90a")
    assert raised.value.code == bcresolve.ErrorCode.DAMAGED_LIBRARY


def test_a_hit_replays_the_warnings():
    module = kernel_calling("__ocml_sin_f32", extra='"warn-stack-size"="1"').replace(
        "  %x =", "  %a = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %a\n%x ="
    )
    seen = []
    for expected in (False, True):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert compile_cached(module)[1] == expected
        seen.append([(each.message.code, str(each.message)) for each in caught])
    assert seen[0] == seen[1]
    assert [code for code, _ in seen[0]] == [bcresolve.WarningCode.CODE_GENERATION]
    with pytest.raises(bcresolve.Error, match="stack"):
        compile_cached(module, strict=True)


VARIANTS = [
    {"target": "gfx90a:xnack-"},
    {"target": "gfx908"},
    {"opt_level": 1},
    {"quick": True},
    {"daz": True},
    {"finite_only": True},
    {"unsafe_math": True},
    {"correctly_rounded_sqrt": False},
    {"code_object_version": 4},
    {"language": "opencl"},
    {"lower_math": False},
    {"llvm_major": 22},
    {"libraries": function_calling("__ocml_sin_f32", "__ocml_cos_f32")},
]


def test_the_fingerprint_follows_everything_but_the_module(rocm):
    def fingerprint(module=KERNEL, target="gfx90a", **options):
        output = bcresolve.compile(module, target, cache_dir="cache", **options)
        assert output.data == bcresolve.compile(module, target, **options).data
        return output.fingerprint

    usual = fingerprint()
    assert fingerprint(INPUTS / "wave-sum.ll") == usual
    assert fingerprint(text=True) == usual
    assert bcresolve.resolve("gfx90a").fingerprint == usual
    here, there = (
        bcresolve.resolve("gfx90a", device_lib_path=each).fingerprint
        for each in (rocm, shutil.copytree(rocm, "copy"))
    )
    assert here == there
    others = [fingerprint(**variant) for variant in VARIANTS]

    resolver = bcresolve.Resolver(cache_dir="cache")
    before = resolver.compile(KERNEL, "gfx90a")
    shutil.copy(device_libraries("5.2.3") / "ocml.bc", rocm)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        after = resolver.compile(KERNEL, "gfx90a")
    assert after.data != before.data
    assert len({usual, after.fingerprint, *others}) == len(others) + 2


def test_the_fingerprint_follows_a_later_install_and_the_cache_only_its_own(monkeypatch):
    shutil.copytree(device_libraries("5.2.3"), "first")
    later = Path(shutil.copytree(device_libraries("6.4.3"), "later")).resolve()
    monkeypatch.setenv("HIP_DEVICE_LIB_PATH", "first")
    monkeypatch.setenv("DEVICE_LIB_PATH", "later")
    resolver = bcresolve.Resolver(cache_dir="cache")
    before = resolver.resolve("gfx90a").fingerprint
    assert resolver.compile(KERNEL, "gfx90a").fingerprint == before
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        only_in_later = resolver.compile(kernel_calling("__ocml_succ_f32"), "gfx90a")
    assert (only_in_later.plan.directory, only_in_later.fingerprint) == (later, before)

    shutil.copy(device_libraries("7.1") / "ocml.bc", later)
    assert resolver.resolve("gfx90a").fingerprint != before
    assert resolver.resolve("gfx90a").fingerprint == bcresolve.resolve("gfx90a").fingerprint
    assert compile_cached()[1]


@pytest.mark.parametrize("is_read_before", [False, True])
def test_old_code_never_gets_the_fingerprint_of_an_install_that_came_later(is_read_before):
    def install(version, name):
        return shutil.copytree(device_libraries(version), f"root/opt/rocm-{name}/amdgcn/bitcode")

    options = {"sysroot": Path("root").resolve(), "environment": {"HOME": os.getcwd()}}
    install("5.2.3", "5.2.3")
    spare = install("5.2.3", "5.1.0")
    resolver = bcresolve.Resolver(**options)
    early = resolver.compile(KERNEL, "gfx90a")
    assert not is_read_before or early.fingerprint
    install("6.4.3", "6.4.3")
    shutil.rmtree(spare)

    fresh = bcresolve.compile(KERNEL, "gfx90a", **options)
    assert fresh.data != early.data
    assert early.fingerprint != fresh.fingerprint
    late = resolver.compile(KERNEL, "gfx90a")
    assert (late.data, late.fingerprint) == (fresh.data, fresh.fingerprint)


def test_the_fingerprint_follows_a_damaged_control_and_its_repair(monkeypatch):
    first = Path(shutil.copytree(device_libraries("6.4.3"), "first"))
    monkeypatch.setenv("HIP_DEVICE_LIB_PATH", "first")
    monkeypatch.setenv("DEVICE_LIB_PATH", str(device_libraries("5.2.3")))
    control = first / "oclc_finite_only_off.bc"
    sound = control.read_bytes()
    control.write_bytes(b"")
    resolver = bcresolve.Resolver()
    with pytest.warns(bcresolve.BcresolveWarning):
        read_early, read_late = [resolver.compile(KERNEL, "gfx90a") for _ in range(2)]
    fingerprints_of_damaged = {read_early.fingerprint}
    control.write_bytes(sound)
    fingerprints_of_damaged.add(read_late.fingerprint)
    for repaired in (resolver.compile(KERNEL, "gfx90a"), bcresolve.compile(KERNEL, "gfx90a")):
        assert repaired.data != read_early.data
        assert repaired.fingerprint not in fingerprints_of_damaged


def test_an_output_shows_no_field_that_is_yet_to_be_worked_out():
    plan = bcresolve.compile(KERNEL, "gfx90a").plan
    assert not any(map(callable, [*vars(plan).values(), *vars(plan.report).values()]))
    assert vars(plan)["files"] == plan.files


def test_the_fingerprint_follows_the_worker(tmp_path):
    def fingerprint():
        listed = run(tmp_path / "tree" / BIN_DIR / "bcresolve", "ls", "gfx90a", "--json")
        return json.loads(listed.stdout)["results"][0]["fingerprint"]

    [worker] = BUILD.glob("libexec/*/bcresolve-worker")
    (tmp_path / "tree").mkdir()
    for path in (BUILD / BIN_DIR / "bcresolve", *BUILD.glob("lib*/libbcresolve.so.0"), worker):
        copy = tmp_path / "tree" / path.relative_to(BUILD)
        copy.parent.mkdir(parents=True)
        shutil.copy(path, copy)
    before = fingerprint()
    shutil.copy(worker.with_name("bcresolve-launcher"), copy)
    assert fingerprint() != before


@pytest.mark.parametrize("quick", [False, True])
def test_a_damaged_entry_is_a_miss_and_is_replaced(quick):
    expected, _ = compile_cached(quick=quick)
    own = entries()
    compile_cached(kernel_calling("__ocml_cos_f32"))
    other = min(set(entries()) - set(own))
    for damage in (
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: other.read_bytes(),
    ):
        for entry in own:
            entry.write_bytes(damage(entry.read_bytes()))
        assert compile_cached(quick=quick) == (expected, False)
        assert compile_cached(quick=quick) == (expected, True)
    for entry in own:
        entry.unlink()
        os.mkfifo(entry)
    assert compile_cached(quick=quick) == (expected, False)


def test_a_disk_that_cannot_be_written_only_costs_time():
    expected = bcresolve.compile(KERNEL, "gfx90a").data
    assert bcresolve.compile(KERNEL, "gfx90a", cache_dir="/proc/none").data == expected
    assert bcresolve.compile(KERNEL, "gfx90a", cache_dir="/proc/sys").data == expected
    # The limit on a file's size stands for a full disk. Assembly needs no file of lld's.
    words = ("compile", save("k.ll", KERNEL), "-t", "gfx90a", "-S", "-o", "-", "--cache-dir=cache")
    limited = run("sh", "-c", 'ulimit -f 1; exec "$@"', "sh", BUILD / BIN_DIR / "bcresolve", *words)
    assert (limited.stderr, entries()) == ("", [])
    assert limited.stdout == command(*words).stdout


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o770])
def test_a_folder_that_others_can_write_to_is_refused(mode):
    compile_cached()
    before = entries()
    os.chmod("cache", mode)
    for module in (KERNEL, kernel_calling("__ocml_cos_f32")):
        with pytest.warns(bcresolve.BcresolveWarning, match="chmod go-w") as caught:
            assert not compile_cached(module)[1]
        assert caught[0].message.code == bcresolve.WarningCode.CACHE_REFUSED
    assert entries() == before


@pytest.mark.parametrize("value", ["cache", "~/cache", '"$HOME/cache"', " ./cache/\r"])
def test_the_variable_is_read_as_it_was_meant(value):
    words = ("compile", save("k.ll", KERNEL), "-t", "gfx90a", "-o", "k.co")
    command(*words, variables={"BCRESOLVE_CACHE_DIR": value})
    # The kernel's part, and the whole.
    assert len(entries()) == 2
    refused = command(
        *words, variables={"BCRESOLVE_CACHE_DIR": value, "BCRESOLVE_CACHE_MIB": "1G"}, status=2
    )
    assert "BCRESOLVE_CACHE_MIB" in refused.stderr


def test_the_size_is_bounded_and_other_files_are_left(monkeypatch):
    monkeypatch.setenv("BCRESOLVE_CACHE_MIB", "1")
    os.mkdir("cache", 0o700)
    save("cache/notes.txt", "mine")
    resolver = bcresolve.Resolver(cache_dir="cache")
    for index in range(40):
        table = f"@table = addrspace(1) global [8192 x i64] zeroinitializer\n; {index}"
        resolver.compile(table.replace("global", "constant"), "gfx90a")
        assert sum(entry.stat().st_size for entry in entries()) <= 1 << 20
    assert 3 < len(entries()) < 20
    assert os.path.exists("cache/notes.txt")


def test_thirty_two_processes_never_get_a_wrong_object_though_some_are_killed():
    # Large entries, so that a kill often comes during a write.
    table = "@table = addrspace(1) constant [65536 x i64] zeroinitializer\n"
    modules = [table + kernel_calling("llvm.fabs.f32", name=f"k{index}") for index in range(4)]
    resolver = bcresolve.Resolver()
    expected = [resolver.compile(module, "gfx90a").data for module in modules]
    del resolver
    resolver = bcresolve.Resolver(cache_dir="cache")

    def work(seed):
        generator = random.Random(seed)
        for _ in range(12):
            index = generator.randrange(len(modules))
            assert resolver.compile(modules[index], "gfx90a").data == expected[index]
            if generator.random() < 0.3:
                for entry in Path("cache").glob("llvmcache-*[0-9a-f]"):
                    if "." not in entry.name:
                        entry.unlink(missing_ok=True)

    processes = set()
    for seed in range(32):
        if (process := os.fork()) == 0:
            status = 1
            try:
                work(seed)
                status = 0
            finally:
                os._exit(status)
        processes.add(process)
    killed = set()
    while processes:
        # A temporary file has its writer's id in its name.
        for name in os.listdir("cache") if os.path.exists("cache") else ():
            writer = int(name.split(".")[1]) if name.count(".") == 2 else None
            if writer in processes and len(killed) < 12:
                os.kill(writer, signal.SIGKILL)
                killed.add(writer)
        for process in list(processes):
            ended, status = os.waitpid(process, os.WNOHANG)
            if ended:
                processes.remove(process)
                assert status == 0 or (process in killed and status == signal.SIGKILL)
    assert killed
    assert [resolver.compile(module, "gfx90a").data for module in modules] == expected
