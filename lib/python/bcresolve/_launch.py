"""Describes a launch to the library: Python's numbers and buffers as a kernel's arguments."""

from __future__ import annotations

import ctypes
import numbers
import operator
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Literal, Union

from ._calls import c_string, check, owned
from ._errors import Error, ErrorCode
from ._jobs import Module, open_module, run_interruptibly
from ._native import api, to_text
from ._results import Output

Device = Literal["gpu", "emulator"]
Extent = Union[int, Sequence[int]]

# The values of bcr_device.
_DEVICES: dict[Device | None, int] = {None: 0, "gpu": 1, "emulator": 2}


@dataclass(frozen=True)
class LaunchResult:
    device: Device
    target: str
    """That of the code object that ran."""
    instructions: int | None
    """Wave instructions on the emulator; None on a GPU."""
    output: str
    """What the kernel printed."""


class _View(ctypes.Structure):
    """Py_buffer. Nothing else gives the address of a read-only buffer, or of numpy's bfloat16."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("owner", ctypes.c_void_p),
        ("size", ctypes.c_ssize_t),
        ("item_size", ctypes.c_ssize_t),
        ("is_read_only", ctypes.c_int),
        ("rest", ctypes.c_void_p * 6),
    )


_get_view = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(_View), ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release_view = ctypes.PYFUNCTYPE(None, ctypes.POINTER(_View))(
    ("PyBuffer_Release", ctypes.pythonapi)
)


def _invalid(message: str, fix: str) -> Error:
    return Error(ErrorCode.INVALID_ARGUMENT, message, fix)


def _count(name: str, value: Any) -> int:
    with suppress(TypeError):
        if 0 <= (number := operator.index(value)) < 2**32:
            return number
    raise _invalid(f"{name} cannot be {value!r}", f"give a whole number below {2**32}")


def _extent(name: str, given: Extent) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if not 1 <= len(sizes) <= 3:
        raise _invalid(f"{name} has {len(sizes)} dimensions", "give a number, or one to three")
    return [_count(f"a size of {name}", size) for size in sizes] + [1] * (3 - len(sizes))


def _check_items(name: str, value: Any) -> None:
    try:
        with memoryview(value) as view:
            # Between colons are the names of a structure's members.
            codes = "".join(view.format.split(":")[::2])
    except ValueError:
        return  # numpy has no code for a type from another package.
    if "O" in codes:
        raise _invalid(f"{name} holds Python objects", "give it a type of numbers")
    if ">" in codes or "!" in codes:
        raise _invalid(f"{name} is big-endian", "convert it, as with numpy's astype('<f4')")


def _borrow(name: str, value: Any, held: ExitStack) -> _View:
    """Until `held` ends, the owner can neither free nor move the memory."""
    view = _View()
    try:
        _get_view(value, view, 0)
    except TypeError:
        raise _invalid(
            f"{name} is a {type(value).__name__}, which is neither a number nor a buffer",
            "pass a numpy array, or another object with the buffer protocol",
        ) from None
    except (BufferError, ValueError):
        raise _invalid(
            f"{name} is not contiguous in C's order",
            "pass numpy.ascontiguousarray() of it, and read the results from that",
        ) from None
    held.callback(_release_view, view)
    _check_items(name, value)
    return view


def _add_argument(launch: ctypes.c_void_p, index: int, value: Any, held: ExitStack) -> None:
    name = f"argument {index + 1}"
    kind = api.bcr_kernel_argument_kind(api.bcr_launch_kernel(launch), index)
    numpy = sys.modules.get("numpy")
    if value is None:
        check(api.bcr_launch_add_buffer(launch, None, 0))
    elif isinstance(value, numbers.Integral):
        number = int(value)
        if not -(2**63) <= number < 2**64:
            raise _invalid(f"{name} does not fit in 64 bits", "pass a float, or the value's bytes")
        add = api.bcr_launch_add_integer if number < 0 else api.bcr_launch_add_unsigned
        check(add(launch, number))
    elif isinstance(value, float) or (numpy and isinstance(value, numpy.float32)):
        check(api.bcr_launch_add_float(launch, value))
    else:
        view = _borrow(name, value, held)
        # An empty buffer may have no address, and is not the null pointer.
        data = view.data or ctypes.addressof(view)
        is_scalar = numpy and isinstance(value, numpy.generic)
        if is_scalar or kind == b"by_value":
            check(api.bcr_launch_add_value(launch, data, view.size))
        elif view.is_read_only:
            check(api.bcr_launch_add_const_buffer(launch, data, view.size))
        else:
            check(api.bcr_launch_add_buffer(launch, data, view.size))


def _read_result(result: ctypes.c_void_p) -> LaunchResult:
    on_gpu = api.bcr_result_device(result) == _DEVICES["gpu"]
    output = ctypes.string_at(api.bcr_result_output(result), api.bcr_result_output_size(result))
    return LaunchResult(
        device="gpu" if on_gpu else "emulator",
        target=to_text(api.bcr_result_target(result)),
        instructions=None if on_gpu else api.bcr_result_instructions(result),
        output=to_text(output),
    )


def run_kernel(
    resolver: ctypes.c_void_p,
    code: Module | Output,
    kernel: str,
    grid: Extent,
    block: Extent,
    args: Sequence[Any],
    shared_bytes: int,
    device: Device | None,
) -> LaunchResult:
    if device not in _DEVICES:
        raise _invalid(f"{device!r} is not a device", "use 'gpu' or 'emulator', or leave it out")
    # An array would be taken apart into its rows, or its numbers.
    if not isinstance(args, (list, tuple)):
        raise _invalid(f"args is a {type(args).__name__}", "give a list, as in args=[x]")
    with ExitStack() as held:
        module = held.enter_context(open_module(code.data if isinstance(code, Output) else code))
        launch = held.enter_context(
            owned(api.bcr_launch_destroy, api.bcr_launch_create, module, c_string(kernel))
        )
        check(api.bcr_launch_set_grid(launch, *_extent("grid", grid)))
        check(api.bcr_launch_set_block(launch, *_extent("block", block)))
        check(api.bcr_launch_set_shared_bytes(launch, _count("shared_bytes", shared_bytes)))
        check(api.bcr_launch_set_device(launch, _DEVICES[device]))
        for index, value in enumerate(args):
            _add_argument(launch, index, value, held)
        result = run_interruptibly(api.bcr_run, resolver, launch, api.bcr_launch_set_cancel_check)
        held.callback(api.bcr_result_destroy, result)
        return _read_result(result)
