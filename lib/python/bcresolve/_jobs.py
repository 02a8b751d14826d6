"""Describes a job to the library, and lets Ctrl-C stop it."""

from __future__ import annotations

import ctypes
import enum
import os
import re
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Union

from ._calls import c_string, c_switch, c_unsigned, check, create, owned
from ._errors import Error
from ._native import CancelCheck, api
from ._results import Output, take_output
from ._sources import Source, SourceOptions, as_bytes, describe_source

Module = Union[bytes, bytearray, memoryview, str, os.PathLike[str], Source]
"""A file's contents as bytes, LLVM IR as text, the path of a file, or source."""

_START_OF_IR = re.compile(r"\s*(;|(define|declare|target|source_filename) )")


class Product(enum.IntEnum):
    """The values of `bcr_product`."""

    BITCODE = 0
    IR_TEXT = 1
    CODE_OBJECT = 2
    ASSEMBLY = 3


@contextmanager
def _open_source(source: Source) -> Iterator[ctypes.c_void_p]:
    if isinstance(source.text, os.PathLike):
        opened = open_module(source.text)
    else:
        data = as_bytes(source.text)
        name = c_string(source.name or ("source.hip" if source.language == "hip" else "source.cl"))
        opened = owned(api.bcr_module_destroy, api.bcr_module_from_memory, data, len(data), name)
    with opened as module:
        describe_source(module, source)
        yield module


def open_module(module: Module) -> AbstractContextManager[ctypes.c_void_p]:
    if isinstance(module, Source):
        return _open_source(module)
    looks_like_ir = isinstance(module, str) and (
        "\n" in module.strip() or _START_OF_IR.match(module)
    )
    if isinstance(module, str) and looks_like_ir and not os.path.exists(module):
        module = module.encode(errors="surrogateescape")
    if isinstance(module, (bytes, bytearray, memoryview)):
        data = bytes(module)
        return owned(api.bcr_module_destroy, api.bcr_module_from_memory, data, len(data), None)
    return owned(api.bcr_module_destroy, api.bcr_module_from_file, c_string(module))


def _modules(given: Module | Iterable[Module]) -> Iterable[Module]:
    return (
        (given,)
        if isinstance(given, (bytes, bytearray, memoryview, str, os.PathLike, Source))
        else given
    )


def _targets_in(text: str) -> list[str]:
    """A product's name has spaces too."""
    words = text.split()
    is_list = "gfx" in text.lower() or all(api.bcr_is_target(c_string(word)) for word in words)
    return words if is_list else [text]


def split_targets(given: str | Iterable[str] | None) -> list[str]:
    """As on the command line, one word may hold several. An empty one is kept, to be refused."""
    words = [given] if isinstance(given, str) else given or ()
    lists = (
        [each for part in re.split("[,;]", word) for each in _targets_in(part)] for word in words
    )
    return [target for targets in lists for target in targets or [""]]


def _catch_signals(caught: list[BaseException]) -> Generator[bool, object, None]:
    """Python runs its signal handlers when this resumes, and so what they raise lands in `caught`.

    A plain function could be interrupted before its `try`, and ctypes would drop the exception.
    """
    try:
        while True:
            yield False
    except GeneratorExit:
        raise
    except BaseException as error:
        caught.append(error)
    while True:
        yield True


def run_interruptibly(
    run: Callable[..., int],
    resolver: ctypes.c_void_p,
    work: ctypes.c_void_p,
    set_check: Callable[..., int],
) -> ctypes.c_void_p:
    """`run` makes a handle from `work`, on which `set_check` sets a check for cancellation."""
    caught: list[BaseException] = []
    if threading.current_thread() is threading.main_thread():
        catcher = _catch_signals(caught)
        next(catcher)
        callback = CancelCheck(catcher.send)
        check(set_check(work, callback, None))
    try:
        return create(run, resolver, work)
    except Error:
        if caught:
            raise caught[0] from None
        raise


def build(
    resolver: ctypes.c_void_p,
    product: Product,
    inputs: Module | Iterable[Module],
    libraries: Module | Iterable[Module],
    targets: str | Iterable[str] | None,
    source_options: SourceOptions,
    opt_level: int = 3,
    quick: bool | None = None,
) -> Output:
    with owned(api.bcr_job_destroy, api.bcr_job_create, product) as job:
        for add, files in ((api.bcr_job_add_input, inputs), (api.bcr_job_add_library, libraries)):
            for file in _modules(files):
                with open_module(file) as module:
                    source_options.apply(module)
                    check(add(job, module))
        for target in split_targets(targets):
            check(api.bcr_job_add_target(job, c_string(target)))
        check(api.bcr_job_set_level(job, c_unsigned("opt_level", opt_level)))
        if quick is not None:
            check(api.bcr_job_set_quick(job, c_switch("quick", quick)))
        return take_output(
            run_interruptibly(api.bcr_build, resolver, job, api.bcr_job_set_cancel_check)
        )
