"""Finds, links and verifies AMD's ROCm device libraries."""

from ._errors import BcresolveWarning, Error, ErrorCode
from ._native import LLVM_MAJOR, __version__
from ._options import Options
from ._resolver import Module, Resolver, compile, installs, link, resolve, verify
from ._results import Check, File, Fitness, Install, Output, Plan, Report, Status, Verdict

__all__ = [
    "LLVM_MAJOR",
    "BcresolveWarning",
    "Check",
    "Error",
    "ErrorCode",
    "File",
    "Fitness",
    "Install",
    "Module",
    "Options",
    "Output",
    "Plan",
    "Report",
    "Resolver",
    "Status",
    "Verdict",
    "__version__",
    "compile",
    "installs",
    "link",
    "resolve",
    "verify",
]
