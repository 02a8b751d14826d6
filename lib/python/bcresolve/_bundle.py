"""The native files that the wheel carries, laid out as `cmake --install` lays them out."""

from pathlib import Path

_ROOT = Path(__file__).absolute().parent / "_prefix"


def bundled_file(name: str) -> Path:
    # Searched for, because the library folder's name depends on the system that built the wheel.
    for path in _ROOT.rglob(name):
        if path.is_file():
            return path
    raise ImportError(f"{name} is not in {_ROOT}; install bcresolve with pip, which builds it")
