"""This build's files and the real third-party parts. A missing part skips the test, by name."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[3]
INPUTS = SOURCE / "test/inputs"
BUILD = Path(os.environ["TEST_BUILD_DIR"])
BIN_DIR = os.environ["TEST_BIN_DIR"]
LIB_DIR = os.environ["TEST_LIB_DIR"]
CMAKE = os.environ["TEST_CMAKE"]
_PARTS = Path(os.environ["TEST_PARTS_DIR"])
_IREE = _PARTS / "iree-base-compiler-3.14.0/iree/compiler/_mlir_libs"


def _require(path, part):
    if not path or not Path(path).exists():
        end = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        end(f"{part} is missing (run tools/quickstart test)")
    return Path(path)


def device_libraries(release="6.4.3"):
    folder = {
        "5.2.3": next(Path("/usr/lib").glob("*/amdgcn/bitcode"), None),
        "2.7.0": _PARTS / "rocm-device-libs-2.7.0/lib",
        "6.4.3": _PARTS / "rocm-device-libs-6.4.3/lib/amdgcn/bitcode",
        "7.1": _PARTS / "triton-3.9.0/backends/amd/lib",
        "10.1": _IREE / "iree_platform_libs/rocm",
    }[release]
    return _require(folder, f"rocm-device-libs {release}")


def hip_library():
    return _require(_PARTS / "hip-runtime-amd-6.3.3/lib/libamdhip64.so.6", "HIP 6.3.3")


def iree_compiler():
    return _require(_IREE / "iree-compile", "iree-base-compiler 3.14.0")


def program(name):
    return _require(shutil.which(name), name)


def mock_gpu(target):
    """The variables that give a process this GPU on the mock driver."""
    folder = BUILD / "test/mock-driver"
    return {
        "LD_PRELOAD": str(_require(folder / "libmock-driver.so", "the mock driver")),
        "MOCK_GPU": target,
    }


def run(*command, variables=None, status=0, cwd=None):
    """Runs a program with extra variables, and requires the exit status."""
    result = subprocess.run(
        list(map(str, command)),
        env={**os.environ, **{name: str(value) for name, value in (variables or {}).items()}},
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == status, f"{command}\n{result.stdout}\n{result.stderr}"
    return result
