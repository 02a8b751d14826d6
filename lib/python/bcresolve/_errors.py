"""What the package raises, and warns with."""

from __future__ import annotations

import enum
from typing import Any

from ._results import Report, WarningCode


class ErrorCode(enum.IntEnum):
    """The values of `bcr_error_code`, which never change."""

    INVALID_ARGUMENT = 1
    INVALID_TARGET = 2
    NO_TARGET = 3
    NOT_FOUND = 4
    UNSUPPORTED_TARGET = 5
    MISSING_FILE = 6
    INCOMPATIBLE_LLVM = 7
    DAMAGED_LIBRARY = 8
    INVALID_MODULE = 9
    CONFLICT = 10
    UNDEFINED_SYMBOL = 11
    UNSUPPORTED_FUNCTION = 12
    CODE_GENERATION = 13
    CHILD_PROCESS = 14
    IO = 15
    STRICT = 16
    OUT_OF_MEMORY = 17
    INTERNAL = 18
    CANCELLED = 19
    KERNEL_FAULT = 20
    NOT_EMULATED = 21
    SOURCE = 22


class Error(Exception):
    """Any failure. `str()` of it is the cause, the evidence and the next step."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        fix: str,
        text: str | None = None,
        report: Report | None = None,
    ) -> None:
        super().__init__(text or f"{message}\n  fix:      {fix}")
        self.code = code
        self.message = message
        self.fix = fix
        self.report = report

    # Tuners compile in worker processes, which pickle what is raised.
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.message, self.fix, str(self), self.report)


class BcresolveWarning(UserWarning):
    """Something that did not stop the work, such as a variable that leads nowhere."""

    code: WarningCode = WarningCode.NONE
