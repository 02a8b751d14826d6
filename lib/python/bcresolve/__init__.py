"""Finds, links and verifies AMD's ROCm device libraries."""

from ._errors import BcresolveWarning, Error, ErrorCode
from ._jobs import Module
from ._kernels import Argument, CodeObject, Kernel
from ._launch import LaunchResult
from ._native import LLVM_MAJOR, __version__
from ._options import Options
from ._resolver import (
    Resolver,
    compile,
    doctor,
    inspect,
    installs,
    launch,
    link,
    resolve,
    targets,
    verify,
)
from ._results import (
    Check,
    Diagnosis,
    File,
    Fitness,
    Inspection,
    Install,
    Output,
    Plan,
    Report,
    Status,
    Target,
    Verdict,
    WarningCode,
)

__all__ = [
    "LLVM_MAJOR",
    "Argument",
    "BcresolveWarning",
    "Check",
    "CodeObject",
    "Diagnosis",
    "Error",
    "ErrorCode",
    "File",
    "Fitness",
    "Inspection",
    "Install",
    "Kernel",
    "LaunchResult",
    "Module",
    "Options",
    "Output",
    "Plan",
    "Report",
    "Resolver",
    "Status",
    "Target",
    "Verdict",
    "WarningCode",
    "__version__",
    "compile",
    "doctor",
    "inspect",
    "installs",
    "launch",
    "link",
    "resolve",
    "targets",
    "verify",
]
