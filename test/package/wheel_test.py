"""The wheel, in a virtual environment that has nothing else."""

import os
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from main_job import check_built_in_libraries, check_main_job, loaded_libraries
from parts import INPUTS, SOURCE, run


@pytest.fixture(scope="module")
def venv(large_folder):
    [wheel] = Path(os.environ["TEST_WHEEL_DIR"]).glob("bcresolve-*-py3-none-linux_*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", large_folder)
    pip = (sys.executable, "-m", "pip", "--python", large_folder / "bin/python")
    run(*pip, "install", "--no-index", wheel, variables={"PYTHONPATH": ""})
    return large_folder


@pytest.fixture(autouse=True)
def _hide_the_other_copy(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "")


def test_its_commands_do_the_main_job(venv, rocm):
    check_main_job(venv / "bin", rocm)


def test_its_package_does_the_main_job(venv, rocm):
    script = """if True:
        import bcresolve, importlib.metadata, sys
        assert bcresolve.__file__.startswith(sys.prefix)
        assert bcresolve.__version__ == importlib.metadata.version("bcresolve")
        print(bcresolve.compile(sys.argv[1], "gfx90a").data[:4])"""
    assert run(venv / "bin/python", "-c", script, INPUTS / "exp.ll").stdout == "b'\\x7fELF'\n"


def test_it_has_its_own_device_libraries(venv):
    [package] = venv.glob("lib/*/site-packages/bcresolve")
    check_built_in_libraries(venv / "bin", package, ("gfx942", "gfx950", "gfx1100", "gfx1201"))
    script = """if True:
        import bcresolve, os
        del os.environ["BCRESOLVE_BUILT_IN"]
        print(len(bcresolve.installs()), len(bcresolve.installs(built_in=False)))"""
    assert run(venv / "bin/python", "-c", script).stdout == "1 0\n"


def test_the_readmes_example_needs_only_it_and_numpy(venv, tmp_path):
    [example] = re.findall(r"(?s)```python\n(.*?)```", (SOURCE / "README.md").read_text())
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (tmp_path / folder.name).symlink_to(folder)
    as_by_default = {"BCRESOLVE_BUILT_IN": "", "PYTHONPATH": str(tmp_path)}
    result = run(venv / "bin/python", "-c", example, variables=as_by_default)
    assert (result.stdout, result.stderr) == ("[ 1.    2.72  7.39 20.09]\n", "")


def test_it_needs_no_llvm_and_carries_its_types_and_notices(venv):
    [package] = venv.glob("lib/*/site-packages/bcresolve")
    assert "LLVM" not in loaded_libraries(package)
    assert (package / "py.typed").exists()
    assert (package / "_prefix/share/doc/bcresolve/licences/LLVM.txt").exists()


def test_it_declares_its_licence(venv):
    [info] = venv.glob("lib/*/site-packages/bcresolve-*.dist-info")
    assert "License-Expression: Apache-2.0 WITH LLVM-exception" in (info / "METADATA").read_text()
    assert (info / "licenses/LICENSE").exists()


def test_a_program_that_it_runs_does_not_inherit_pythons_signal_settings(venv, rocm):
    kill_self = ("sh", "-c", "kill -PIPE $$")
    run(venv / "bin/bcresolve", "run", "--", *kill_self, status=-signal.SIGPIPE)
