import copy
import dataclasses
import json
import os
import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bcresolve
from bcresolve import ErrorCode, Fitness, Status
from code_objects import check_code_object
from parts import BIN_DIR, BUILD, INPUTS, SOURCE, device_libraries, hip_library, mock_gpu, run

EXP = INPUTS / "exp.ll"


def names(plan):
    return [file.name for file in plan.files]


def test_resolve_gives_the_files_that_the_command_lists(rocm):
    plan = bcresolve.resolve("gfx90a:xnack-")
    listed = run(BUILD / BIN_DIR / "bcresolve-ls", "gfx90a:xnack-").stdout.splitlines()
    assert plan.paths == tuple(map(Path, listed))
    assert (plan.target, plan.processor, plan.wave_size) == ("gfx90a:xnack-", "gfx90a", 64)
    assert (plan.directory, plan.code_object_version) == (rocm, 5)
    assert str(rocm) in plan.report.explanation
    assert json.loads(plan.report.json)["isa_version"] == 9010
    with pytest.raises(dataclasses.FrozenInstanceError):
        plan.wave_size = 32


@pytest.mark.parametrize(
    "module", [EXP, str(EXP), EXP.read_bytes(), memoryview(EXP.read_bytes())], ids=type
)
def test_a_module_is_a_path_or_contents(rocm, module):
    plan = bcresolve.resolve("gfx90a", module=module)
    assert "ockl.bc" not in names(plan)
    assert "__ocml_exp_f32" in plan.files[0].reason


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ({"wave_size": 64}, "oclc_wavefrontsize64_on.bc"),
        ({"wave_size": None}, "oclc_wavefrontsize64_off.bc"),
        ({"code_object_version": 4}, "oclc_abi_version_400.bc"),
        ({"language": "opencl"}, "opencl.bc"),
        ({"daz": True}, "oclc_daz_opt_on.bc"),
        ({"finite_only": True}, "oclc_finite_only_on.bc"),
        ({"unsafe_math": True}, "oclc_unsafe_math_on.bc"),
        ({"correctly_rounded_sqrt": False}, "oclc_correctly_rounded_sqrt_off.bc"),
    ],
)
def test_an_option_picks_its_file(rocm, options, file):
    assert file in names(bcresolve.resolve("gfx1100", **options))


def test_asan_adds_its_runtime(rocm):
    assert "asanrtl.bc" in names(bcresolve.resolve("gfx90a:xnack+", asan=True))


def test_each_way_to_name_a_place_is_followed_even_if_it_is_not_utf8(sysroot):
    other = sysroot / os.fsdecode(b"caf\xe9")
    root = other / "opt/rocm"
    folder = shutil.copytree(device_libraries(), root / "amdgcn/bitcode")
    for options in (
        {"device_lib_path": folder},
        {"rocm_path": str(root)},
        {"sysroot": other},
        {"environment": {"ROCM_PATH": str(root), "BCRESOLVE_SYSROOT": str(sysroot)}},
    ):
        assert bcresolve.resolve("gfx90a", **options).directory == folder


def test_a_retired_file_is_generated_on_disk(rocm):
    (rocm / "oclc_finite_only_off.bc").unlink()
    [generated] = [file for file in bcresolve.resolve("gfx90a").files if file.generated]
    assert generated.path.read_bytes().startswith(b"BC")


def test_link_gives_bitcode_or_text(rocm):
    assert bcresolve.link(EXP, "gfx90a").data.startswith(b"BC\xc0\xde")
    text = bcresolve.link(EXP, "gfx90a", text=True).data.decode()
    assert re.search(r"^define .*@__ocml_exp_f32", text, re.MULTILINE)


def test_compile_takes_the_target_from_a_linked_module(rocm):
    linked = bcresolve.link(EXP, "gfx1100").data
    output = bcresolve.compile(linked)
    Path("k.hsaco").write_bytes(output.data)
    check_code_object("k.hsaco", "gfx1100", wave_size=32, version=5)
    assert bcresolve.compile(linked, opt_level=0).data != output.data


def test_threads_share_a_resolver(rocm):
    resolver = bcresolve.Resolver()
    targets = ["gfx90a", "gfx1100"] * 8
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda target: resolver.link(EXP, target).data, targets))
    assert outputs == [bcresolve.link(EXP, target).data for target in targets]


# The machine's HIP may be of another release than the libraries.
@pytest.mark.filterwarnings("ignore::bcresolve.BcresolveWarning")
def test_a_verdict_says_what_ran(rocm):
    verdict = bcresolve.verify("gfx90a")
    assert verdict
    assert not verdict.ran_on_gpu
    assert {check.name: check.status for check in verdict.checks} == {
        **dict.fromkeys(["link", "compile", "inspect", "host"], Status.PASSED),
        "gpu": Status.SKIPPED,
    }
    assert not bcresolve.verify("gfx90a", require_gpu=True)


def test_verify_launches_through_hip_on_the_mock_driver(rocm):
    script = "import bcresolve, sys; print(bcresolve.verify('gfx90a', hip_library=sys.argv[1]))"
    result = run(sys.executable, "-c", script, hip_library(), variables=mock_gpu("gfx90a"))
    assert "ok=True, ran_on_gpu=True" in result.stdout


def test_installs_are_judged_for_the_target_and_the_llvm(rocm, sysroot):
    old = shutil.copytree(device_libraries("5.2.3"), sysroot / "opt/rocm-5.2.3/amdgcn/bitcode")
    newer, older = bcresolve.installs("gfx90a", llvm_major=15)
    assert (newer.directory, newer.fitness, newer.producer) == (
        rocm,
        Fitness.REJECTED,
        "LLVM19.1.7",
    )
    assert "LLVM" in newer.reason
    assert (older.directory, older.fitness, older.rocm_version) == (old, Fitness.CHOSEN, "5.2.3")
    assert "gfx90a" in older.targets


def test_finding_no_install_is_not_an_error():
    assert bcresolve.installs() == ()


def test_an_error_carries_its_code_and_report_even_through_pickle():
    with pytest.raises(bcresolve.Error) as raised:
        bcresolve.resolve("gfx90a")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.code is ErrorCode.NOT_FOUND
    assert str(error).startswith(error.message)
    assert error.fix.splitlines()[0] in str(error)
    assert json.loads(error.report.json)["code"] == "not-found"


@pytest.mark.parametrize(
    ("module", "target", "options", "code"),
    [
        (EXP, "sm_80", {}, ErrorCode.INVALID_TARGET),
        (EXP, None, {}, ErrorCode.NO_TARGET),
        (EXP, "gfx90a\0junk", {}, ErrorCode.INVALID_ARGUMENT),
        (EXP, "gfx90a", {"wave_size": 32}, ErrorCode.CONFLICT),
        (EXP, "gfx90a", {"wave_size": 2**32 + 64}, ErrorCode.INVALID_ARGUMENT),
        (EXP, "gfx90a", {"opt_level": 4}, ErrorCode.INVALID_ARGUMENT),
        (EXP, "gfx90a", {"language": "cuda"}, ErrorCode.INVALID_ARGUMENT),
        (EXP, "gfx90a", {"timeout": -1}, ErrorCode.INVALID_ARGUMENT),
        (INPUTS / "misspelt.ll", "gfx90a", {}, ErrorCode.UNDEFINED_SYMBOL),
        (b"not IR", "gfx90a", {}, ErrorCode.INVALID_MODULE),
        ("missing.ll", "gfx90a", {}, ErrorCode.IO),
    ],
)
def test_bad_input_raises_its_own_code(rocm, module, target, options, code):
    with pytest.raises(bcresolve.Error) as raised:
        bcresolve.compile(module, target, **options)
    assert raised.value.code is code


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="wave_size"):
        bcresolve.Resolver(wave=32)


def test_a_warning_blames_the_caller_and_fails_under_strict(rocm, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", "/nowhere")
    with pytest.warns(bcresolve.BcresolveWarning, match="ROCM_PATH") as caught:
        plan = bcresolve.resolve("gfx90a")
    assert [(str(w.message), w.filename) for w in caught] == [(*plan.report.warnings, __file__)]
    with pytest.raises(bcresolve.Error) as raised:
        bcresolve.resolve("gfx90a", strict=True)
    assert raised.value.code is ErrorCode.STRICT


def test_the_error_codes_are_the_headers():
    header = (SOURCE / "include/bcresolve/error_code.h").read_text()
    declared = {name: int(value) for name, value in re.findall(r"BCR_ERROR_(\w+) = (\d+)", header)}
    assert {code.name: code.value for code in ErrorCode} == declared


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_resolver_outlives_the_original(rocm, duplicate):
    resolver = duplicate(bcresolve.Resolver(wave_size=64))
    other = bcresolve.Resolver(wave_size=32)
    assert resolver.resolve("gfx1030").wave_size == 64
    assert other.resolve("gfx1030").wave_size == 32


def test_an_environment_may_hold_bytes_and_none(rocm):
    environment = {"HIP_DEVICE_LIB_PATH": None, b"DEVICE_LIB_PATH": bytes(rocm)}
    assert bcresolve.resolve("gfx90a", environment=environment).directory == rocm
