"""The .deb, unpacked and not installed, so that the machine stays as it is."""

import os
import re
from pathlib import Path

import pytest

from main_job import check_built_in_libraries, check_main_job, loaded_libraries
from parts import BIN_DIR, BUILD, program, run


@pytest.fixture(scope="module")
def deb(large_folder):
    program("dpkg-shlibdeps")
    run(os.environ["TEST_CPACK"], "--config", BUILD / "CPackConfig.cmake", "-B", large_folder)
    [path] = large_folder.glob("*.deb")
    return path


@pytest.fixture(scope="module")
def usr(deb):
    run("dpkg-deb", "--extract", deb, deb.parent / "root")
    return deb.parent / "root/usr"


def test_it_does_the_main_job(usr, rocm):
    assert f"libbcresolve.so.0 => {usr}/" in loaded_libraries(usr)
    check_main_job(usr / BIN_DIR, rocm)


def test_it_has_its_own_device_libraries(usr):
    check_built_in_libraries(usr / BIN_DIR, usr)


def test_it_depends_on_the_owners_of_the_libraries_that_it_needs_and_on_nothing_else(deb, usr):
    binaries = [*usr.glob("bin/*"), *usr.glob("libexec/*/bcresolve-*"), *usr.rglob("*.so")]
    sections = run("readelf", "--dynamic", *binaries).stdout
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", sections)) - {"libbcresolve.so.0"}
    found = dict(re.findall(r"(\S+) => (\S+)", loaded_libraries(usr)))
    # The loader itself has no "=>" line. It belongs to libc's package.
    paths = {Path(found.get(name, found["libc.so.6"])).resolve() for name in needed}
    # dpkg knows some files under /usr/lib by their old place, /lib.
    patterns = [f"*{str(path).removeprefix('/usr')}" for path in paths]
    owners = set(re.findall(r"(?m)^([^: ]+):", run("dpkg-query", "--search", *patterns).stdout))

    field = run("dpkg-deb", "--field", deb, "Depends").stdout
    assert {item.split()[0] for item in field.split(",")} == owners


def test_it_declares_its_licence_and_carries_the_text(usr):
    papers = usr / "share/doc/bcresolve"
    assert "Apache-2.0 WITH LLVM-exception" in (papers / "copyright").read_text()
    assert "LLVM Exceptions" in (papers / "licences/LLVM.txt").read_text()
