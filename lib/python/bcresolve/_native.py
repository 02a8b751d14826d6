"""The functions of bcresolve.h that this package calls."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from ._bundle import bundled_file

_HANDLE = c_void_p
_ERROR = c_void_p
_OUT = POINTER(c_void_p)
CancelCheck = ctypes.CFUNCTYPE(c_bool, c_void_p)

# The result type, then the parameter types.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "bcr_version": (c_char_p,),
    "bcr_llvm_major": (c_uint,),
    "bcr_error_get_code": (c_int, _HANDLE),
    "bcr_error_message": (c_char_p, _HANDLE),
    "bcr_error_fix": (c_char_p, _HANDLE),
    "bcr_error_text": (c_char_p, _HANDLE),
    "bcr_error_report": (_HANDLE, _HANDLE),
    "bcr_error_destroy": (None, _HANDLE),
    "bcr_report_warning_count": (c_size_t, _HANDLE),
    "bcr_report_warning": (c_char_p, _HANDLE, c_size_t),
    "bcr_report_warning_code": (c_int, _HANDLE, c_size_t),
    "bcr_report_explanation": (c_char_p, _HANDLE),
    "bcr_report_json": (c_char_p, _HANDLE),
    "bcr_options_create": (_ERROR, _OUT),
    "bcr_options_destroy": (None, _HANDLE),
    "bcr_option_get": (c_char_p, c_size_t, c_int),
    "bcr_options_set": (_ERROR, _HANDLE, c_char_p, c_char_p),
    "bcr_options_set_spelling": (_ERROR, _HANDLE, c_int),
    "bcr_options_set_environment": (_ERROR, _HANDLE, POINTER(c_char_p)),
    "bcr_resolver_create": (_ERROR, _HANDLE, _OUT),
    "bcr_resolver_destroy": (None, _HANDLE),
    "bcr_module_from_file": (_ERROR, c_char_p, _OUT),
    "bcr_module_from_memory": (_ERROR, c_char_p, c_size_t, c_char_p, _OUT),
    "bcr_module_set_language": (_ERROR, _HANDLE, c_int),
    "bcr_module_is_source": (c_bool, _HANDLE),
    "bcr_module_add_include_dir": (_ERROR, _HANDLE, c_char_p),
    "bcr_module_add_define": (_ERROR, _HANDLE, c_char_p),
    "bcr_module_set_std": (_ERROR, _HANDLE, c_char_p),
    "bcr_module_add_header": (_ERROR, _HANDLE, c_char_p, c_char_p, c_size_t),
    "bcr_module_add_name_expression": (_ERROR, _HANDLE, c_char_p),
    "bcr_module_destroy": (None, _HANDLE),
    "bcr_resolve": (_ERROR, _HANDLE, c_char_p, _HANDLE, _OUT),
    "bcr_plan_destroy": (None, _HANDLE),
    "bcr_plan_target": (c_char_p, _HANDLE),
    "bcr_plan_processor": (c_char_p, _HANDLE),
    "bcr_plan_wave_size": (c_uint, _HANDLE),
    "bcr_plan_code_object_version": (c_uint, _HANDLE),
    "bcr_plan_directory": (c_char_p, _HANDLE),
    "bcr_plan_fingerprint": (c_char_p, _HANDLE),
    "bcr_plan_file_count": (c_size_t, _HANDLE),
    "bcr_plan_file_name": (c_char_p, _HANDLE, c_size_t),
    "bcr_plan_file_path": (c_char_p, _HANDLE, c_size_t),
    "bcr_plan_file_reason": (c_char_p, _HANDLE, c_size_t),
    "bcr_plan_file_is_generated": (c_bool, _HANDLE, c_size_t),
    "bcr_plan_report": (_HANDLE, _HANDLE),
    "bcr_job_create": (_ERROR, c_int, _OUT),
    "bcr_job_destroy": (None, _HANDLE),
    "bcr_job_add_input": (_ERROR, _HANDLE, _HANDLE),
    "bcr_job_add_library": (_ERROR, _HANDLE, _HANDLE),
    "bcr_job_add_target": (_ERROR, _HANDLE, c_char_p),
    "bcr_job_set_level": (_ERROR, _HANDLE, c_uint),
    "bcr_job_set_quick": (_ERROR, _HANDLE, c_bool),
    "bcr_job_set_cancel_check": (_ERROR, _HANDLE, CancelCheck, c_void_p),
    "bcr_build": (_ERROR, _HANDLE, _HANDLE, _OUT),
    "bcr_output_destroy": (None, _HANDLE),
    "bcr_output_data": (c_void_p, _HANDLE),
    "bcr_output_size": (c_size_t, _HANDLE),
    "bcr_output_plan_count": (c_size_t, _HANDLE),
    "bcr_output_plan_at": (_HANDLE, _HANDLE, c_size_t),
    "bcr_inspect": (_ERROR, _HANDLE, c_char_p, _HANDLE, _OUT),
    "bcr_kernel_argument_kind": (c_char_p, _HANDLE, c_size_t),
    "bcr_launch_create": (_ERROR, _HANDLE, c_char_p, _OUT),
    "bcr_launch_destroy": (None, _HANDLE),
    "bcr_launch_kernel": (_HANDLE, _HANDLE),
    "bcr_launch_set_grid": (_ERROR, _HANDLE, c_uint, c_uint, c_uint),
    "bcr_launch_set_block": (_ERROR, _HANDLE, c_uint, c_uint, c_uint),
    "bcr_launch_set_shared_bytes": (_ERROR, _HANDLE, c_size_t),
    "bcr_launch_set_device": (_ERROR, _HANDLE, c_int),
    "bcr_launch_set_cancel_check": (_ERROR, _HANDLE, CancelCheck, c_void_p),
    "bcr_launch_add_buffer": (_ERROR, _HANDLE, c_void_p, c_size_t),
    "bcr_launch_add_const_buffer": (_ERROR, _HANDLE, c_void_p, c_size_t),
    "bcr_launch_add_value": (_ERROR, _HANDLE, c_void_p, c_size_t),
    "bcr_launch_add_integer": (_ERROR, _HANDLE, ctypes.c_longlong),
    "bcr_launch_add_unsigned": (_ERROR, _HANDLE, ctypes.c_ulonglong),
    "bcr_launch_add_float": (_ERROR, _HANDLE, c_double),
    "bcr_run": (_ERROR, _HANDLE, _HANDLE, _OUT),
    "bcr_result_destroy": (None, _HANDLE),
    "bcr_result_device": (c_int, _HANDLE),
    "bcr_result_target": (c_char_p, _HANDLE),
    "bcr_result_instructions": (ctypes.c_ulonglong, _HANDLE),
    "bcr_result_output": (c_void_p, _HANDLE),
    "bcr_result_output_size": (c_size_t, _HANDLE),
    "bcr_doctor_targets": (_ERROR, _HANDLE, POINTER(c_char_p), c_size_t, _OUT),
    "bcr_verify": (_ERROR, _HANDLE, c_char_p, _OUT),
    "bcr_verdict_destroy": (None, _HANDLE),
    "bcr_verdict_ok": (c_bool, _HANDLE),
    "bcr_verdict_ran_on_gpu": (c_bool, _HANDLE),
    "bcr_verdict_check_count": (c_size_t, _HANDLE),
    "bcr_verdict_check_name": (c_char_p, _HANDLE, c_size_t),
    "bcr_verdict_check_status": (c_int, _HANDLE, c_size_t),
    "bcr_verdict_check_text": (c_char_p, _HANDLE, c_size_t),
    "bcr_verdict_plan": (_HANDLE, _HANDLE),
    "bcr_verdict_report": (_HANDLE, _HANDLE),
    "bcr_is_target": (c_bool, c_char_p),
    "bcr_find_targets": (_ERROR, _HANDLE, _OUT),
    "bcr_targets_destroy": (None, _HANDLE),
    "bcr_targets_count": (c_size_t, _HANDLE),
    "bcr_targets_processor": (c_char_p, _HANDLE, c_size_t),
    "bcr_targets_products": (c_char_p, _HANDLE, c_size_t),
    "bcr_targets_directory": (c_char_p, _HANDLE, c_size_t),
    "bcr_targets_report": (_HANDLE, _HANDLE),
    "bcr_find_installs": (_ERROR, _HANDLE, c_char_p, _OUT),
    "bcr_installs_destroy": (None, _HANDLE),
    "bcr_installs_count": (c_size_t, _HANDLE),
    "bcr_installs_directory": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_root": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_origin": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_rocm_version": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_producer": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_targets": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_linker": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_fitness": (c_int, _HANDLE, c_size_t),
    "bcr_installs_reason": (c_char_p, _HANDLE, c_size_t),
    "bcr_installs_report": (_HANDLE, _HANDLE),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(bundled_file("libbcresolve.so.0")))
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = parameters
    return library


def to_text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


# The same few paths come back from every call, and making one costs more than the call.
@functools.lru_cache(maxsize=256)
def to_path(value: bytes | None) -> Path | None:
    return Path(os.fsdecode(value)) if value else None


api = _load()

__version__: str = to_text(api.bcr_version())
LLVM_MAJOR: int = api.bcr_llvm_major()
"""The LLVM that `link` and `compile` read and write bitcode with."""
