"""A `cmake --install` tree, after it has been moved."""

import shlex
from pathlib import Path

import pytest

from bcresolve import __version__
from main_job import check_built_in_libraries, check_main_job, loaded_libraries
from parts import BIN_DIR, BUILD, CMAKE, LIB_DIR, program, run

CONSUMERS = Path(__file__).with_name("consumers")


@pytest.fixture(scope="module")
def tree(large_folder):
    run(CMAKE, "--install", BUILD, "--prefix", large_folder / "installed")
    return (large_folder / "installed").rename(large_folder / "moved")


def check_consumer(path, tree):
    listed = run(tree / BIN_DIR / "bcresolve-ls", "gfx90a").stdout
    assert run(path, "gfx90a").stdout == f"{__version__}\n{listed}"


def test_it_does_the_main_job(tree, rocm):
    assert f"libbcresolve.so.0 => {tree}/" in loaded_libraries(tree)
    check_main_job(tree / BIN_DIR, rocm)


def test_it_has_its_own_device_libraries(tree):
    check_built_in_libraries(tree / BIN_DIR, tree)


def test_a_c99_program_builds_through_pkg_config(tree, rocm):
    def pkg_config(*query):
        variables = {"PKG_CONFIG_LIBDIR": tree / LIB_DIR / "pkgconfig"}
        return run(program("pkg-config"), *query, "bcresolve", variables=variables).stdout.strip()

    assert pkg_config("--modversion") == __version__
    flags = [
        *shlex.split(pkg_config("--cflags", "--libs")),
        f"-Wl,-rpath,{pkg_config('--variable=libdir')}",
    ]
    strict_c99 = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    run(program("cc"), *strict_c99, CONSUMERS / "list_files.c", *flags, "-o", "list-files")
    check_consumer("./list-files", tree)


def test_a_cpp_program_builds_through_find_package(tree, rocm):
    run(CMAKE, "-S", CONSUMERS, "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tree}")
    run(CMAKE, "--build", "build")
    check_consumer("build/list-files", tree)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("man/man1/bcresolve.1", ".TH BCRESOLVE "),
        ("man/man1/bcresolve-ls.1", ".TH BCRESOLVE-LS "),
        ("bash-completion/completions/bcresolve", "complete "),
        ("bash-completion/completions/bcresolve-ls", "complete "),
        ("zsh/site-functions/_bcresolve", "#compdef"),
        ("doc/bcresolve/LICENSE", "Apache-2.0 WITH LLVM-exception"),
        ("doc/bcresolve/notices.md", "LLVM"),
        ("doc/bcresolve/licences/LLVM.txt", "LLVM Exceptions"),
        ("doc/bcresolve/licences/Apache.txt", "Apache License"),
        ("doc/bcresolve/licences/fmt.txt", "Zverovich"),
        ("doc/bcresolve/licences/CLI11.txt", "Cincinnati"),
    ],
)
def test_the_papers_are_installed(tree, file, text):
    assert text in (tree / "share" / file).read_text()
