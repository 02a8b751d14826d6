"""load_in_hip.py LIBAMDHIP64 CODE-OBJECT KERNEL: fails unless HIP loads it and finds the kernel."""

import ctypes
import sys

library, code_object, kernel = sys.argv[1:]
hip = ctypes.CDLL(library)
module, function = ctypes.c_void_p(), ctypes.c_void_p()
if status := hip.hipModuleLoad(ctypes.byref(module), code_object.encode()):
    sys.exit(f"hipModuleLoad gave {status}")
if status := hip.hipModuleGetFunction(ctypes.byref(function), module, kernel.encode()):
    sys.exit(f"hipModuleGetFunction gave {status}")
