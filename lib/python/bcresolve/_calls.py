"""Carries arguments, errors and ownership across the C boundary."""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ._errors import Error, ErrorCode
from ._native import api, to_text
from ._results import read_report


def check(error: int | None) -> None:
    if error is None:
        return
    try:
        raise Error(
            ErrorCode(api.bcr_error_get_code(error)),
            to_text(api.bcr_error_message(error)),
            to_text(api.bcr_error_fix(error)),
            to_text(api.bcr_error_text(error)),
            read_report(api.bcr_error_report(error)),
        )
    finally:
        api.bcr_error_destroy(error)


def create(function: Callable[..., int | None], *arguments: object) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    check(function(*arguments, ctypes.byref(handle)))
    return handle


@contextmanager
def owned(
    destroy: Callable[..., None], function: Callable[..., int | None], *arguments: object
) -> Iterator[ctypes.c_void_p]:
    handle = create(function, *arguments)
    try:
        yield handle
    finally:
        destroy(handle)


def c_string(value: str | os.PathLike[str] | None) -> bytes | None:
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise Error(ErrorCode.INVALID_ARGUMENT, f"{value!r} has a null character", "remove it")
    return encoded


def c_unsigned(name: str, value: int) -> int:
    """ctypes would wrap a number that does not fit, perhaps into a valid one."""
    number = operator.index(value)
    if ctypes.c_uint(number).value != number:
        raise Error(ErrorCode.INVALID_ARGUMENT, f"{name} cannot be {value}", "leave it out")
    return number


def c_switch(name: str, value: object) -> bool:
    """Python takes any text for true, "false" and "0" too."""
    if value not in (None, False, True):
        raise Error(ErrorCode.INVALID_ARGUMENT, f"{name} cannot be {value!r}", "give True or False")
    return bool(value)
