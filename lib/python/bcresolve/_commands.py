"""The entry points of the two commands, which hand over to the native programs."""

import os
import signal
import sys
from typing import NoReturn

from ._bundle import bundled_file


def _become(name: str) -> NoReturn:
    # Python ignores these two, and the program, like any that it runs, would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(bundled_file(name), [name, *sys.argv[1:]])


def bcresolve() -> NoReturn:
    _become("bcresolve")


def bcresolve_ls() -> NoReturn:
    _become("bcresolve-ls")
