"""Where a build takes the built-in libraries from."""

import shutil

import pytest

from parts import CMAKE, SOURCE, device_libraries, program, run

BITCODE = "share/bcresolve/rocm/lib/amdgcn/bitcode"


@pytest.fixture(scope="module")
def build(large_folder):
    return large_folder / "build"


def configure_offline(build, folder="", built_in="ON", status=0):
    offline = (program("unshare"), "--map-root-user", "--net")
    options = (f"-DBCRESOLVE_BUILT_IN={built_in}", f"-DBCRESOLVE_BUILT_IN_FROM={folder}")
    command = (CMAKE, "-GNinja", "-S", SOURCE, "-B", build, "-DBCRESOLVE_BUILD_TOOLS=OFF")
    return run(*offline, *command, *options, status=status).stderr


@pytest.mark.parametrize(("folder", "cause"), [("", "needs a network"), ("/", "no device libr")])
def test_a_build_that_cannot_get_them_names_both_ways_out(build, folder, cause):
    message = " ".join(configure_offline(build, folder, status=1).split())
    assert cause in message
    assert "-DBCRESOLVE_BUILT_IN_FROM=DIR" in message
    assert "-DBCRESOLVE_BUILT_IN=OFF" in message


def test_a_packager_can_name_a_folder_and_then_another_or_none(build, tmp_path):
    def installed():
        shutil.rmtree(tmp_path / "tree", ignore_errors=True)
        run(CMAKE, "--install", build, "--prefix", tmp_path / "tree")
        return {path.name: path.read_bytes() for path in (tmp_path / "tree" / BITCODE).glob("*")}

    for release in ("6.4.3", "5.2.3"):
        folder = device_libraries(release)
        configure_offline(build, folder)
        assert installed() == {path.name: path.read_bytes() for path in folder.glob("*.bc")}
        assert "Illinois" in (tmp_path / "tree/share/doc/bcresolve/licences/ROCm.txt").read_text()
    configure_offline(build, built_in="OFF")
    assert installed() == {}
