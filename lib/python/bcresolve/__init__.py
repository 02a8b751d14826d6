"""Finds, links and verifies AMD's ROCm device libraries."""

from typing import TYPE_CHECKING

from ._native import LLVM_MAJOR, __version__

if TYPE_CHECKING:
    from ._errors import BcresolveWarning, Error, ErrorCode
    from ._jobs import Module
    from ._kernels import Argument, CodeObject, Kernel
    from ._launch import LaunchResult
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
    from ._sources import Source
else:
    # Building the classes is most of an import, and a host may never compile for an AMD GPU.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _errors, _jobs, _kernels, _launch, _options, _resolver, _results, _sources

        for home in (_errors, _jobs, _kernels, _launch, _options, _resolver, _results, _sources):
            globals().update({each: vars(home)[each] for each in __all__ if each in vars(home)})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
    "Source",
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
