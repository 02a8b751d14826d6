"""The man pages and the completions must have the options that --help has, and no others."""

import re

import pytest

from parts import BIN_DIR, BUILD, SOURCE, program, run

COMMANDS = ["ls", "link", "compile", "inspect", "verify", "doctor", "env", "targets", "run"]
INVOCATIONS = ["bcresolve", "bcresolve-ls", *(f"bcresolve {command}" for command in COMMANDS)]
OPTION = r"(?<![\w-])(?:--[a-z][a-z-]+|-[a-zA-Z])"
ON_PATH = {"PATH": f"{BUILD / BIN_DIR}:/usr/bin:/bin"}


def help_of(invocation):
    name, *command = invocation.split()
    return run(BUILD / BIN_DIR / name, *command, "--help").stdout


def options_of(invocation):
    names = re.findall(r"(?m)^  (?:TARGET,)?(-\S+)", help_of(invocation))
    return set(re.findall(OPTION, " ".join(names)))


def complete_in_bash(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _bcresolve "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    completion = SOURCE / "tools/completion/bcresolve.bash"
    return set(run("bash", "-c", script, completion, *words, variables=ON_PATH).stdout.split())


def specifications_in_zsh(*words):
    """What the function gives to _arguments, which itself works only inside the line editor."""
    script = """_arguments() { [[ $1 == -S ]] && shift; print -rl -- "$@" }
                file=$1; shift; service=$1; words=("$@" ''); CURRENT=$#words
                complete() { source $file }; complete"""
    completion = SOURCE / "tools/completion/bcresolve.zsh"
    return run(
        program("zsh"), "-f", "-c", script, "zsh", completion, *words, variables=ON_PATH
    ).stdout


def test_every_command_is_known_everywhere():
    listed = re.findall(r"(?m)^  (\w+)  ", help_of("bcresolve").split("Subcommands:")[1])
    page = (SOURCE / "docs/man/bcresolve.1").read_text()
    assert listed == COMMANDS
    assert re.findall(r"\.TP\n\.B (\w+)\n", page.split(".SH OPTIONS")[0]) == COMMANDS
    assert complete_in_bash("bcresolve", "") == set(COMMANDS)
    assert re.findall(r"(\w+)\\:", specifications_in_zsh("bcresolve")) == COMMANDS


@pytest.mark.parametrize("name", ["bcresolve", "bcresolve-ls"])
def test_a_man_page_is_valid_and_has_the_options(name):
    page = SOURCE / f"docs/man/{name}.1"
    run(program("mandoc"), "-T", "lint", "-W", "error", page)
    section = page.read_text().split(".SH OPTIONS")[1].split(".SH ")[0].replace("\\-", "-")
    headings = " ".join(re.findall(r"(?m)^\.BI? .*", section))
    invocations = [invocation for invocation in INVOCATIONS if invocation.split()[0] == name]
    assert set(re.findall(OPTION, headings)) == set().union(*map(options_of, invocations))


@pytest.mark.parametrize("invocation", INVOCATIONS)
def test_bash_offers_the_options(invocation):
    offered = " ".join(complete_in_bash(*invocation.split(), "-"))
    short_forms = {"-h", "-t", "-o"}
    assert set(re.findall(OPTION, offered)) == options_of(invocation) - short_forms


@pytest.mark.parametrize("invocation", INVOCATIONS)
def test_zsh_offers_the_options(invocation):
    specifications = specifications_in_zsh(*invocation.split())
    offered = re.findall(rf"(?m)^(?:\(.*?\))?\*?({OPTION})", specifications)
    assert set(offered) == options_of(invocation)


def test_bash_offers_values_and_the_installed_targets(rocm):
    assert complete_in_bash("bcresolve", "link", "--wave", "=", "3") == {"32"}
    assert complete_in_bash("bcresolve-ls", "gfx94") == {"gfx940", "gfx941", "gfx942"}
    assert complete_in_bash("bcresolve", "link", "-t", "gfx90a") == {"gfx90a"}
    assert complete_in_bash("bcresolve", "run", "--", "bcresolve-") == {"bcresolve-ls"}
