"""The pytest plug-in of all the Python tests."""

import os
import shutil

import pytest

pytest.register_assert_rewrite("code_objects", "main_job", "parts")

import parts  # noqa: E402

_KEPT_VARIABLES = ("CI", "LANG", "PATH", "PYTEST", "PYTHON", "TEST_", "TMPDIR")


@pytest.fixture(autouse=True)
def sysroot(tmp_path, monkeypatch):
    """An empty folder that is the sysroot, home and working directory, to hide any real ROCm."""
    for name in list(os.environ):
        if not name.startswith(_KEPT_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BCRESOLVE_SYSROOT", str(tmp_path))
    monkeypatch.setenv("BCRESOLVE_BUILT_IN", "0")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def rocm(sysroot):
    """The bitcode folder of a copy of 6.4.3 at the sysroot's /opt/rocm."""
    return shutil.copytree(parts.device_libraries(), sysroot / "opt/rocm/amdgcn/bitcode")


@pytest.fixture(scope="module")
def large_folder(tmp_path_factory):
    """For installed binaries, which pytest would otherwise keep from its last three runs."""
    folder = tmp_path_factory.mktemp("large")
    yield folder
    shutil.rmtree(folder)


def pytest_sessionfinish(session, exitstatus):
    """CTest would show a file whose tests all skip as passed. 77 is its SKIP_RETURN_CODE."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = 77
