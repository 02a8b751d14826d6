"""load_in_hip.py LIBAMDHIP64 JSON: fails unless HIP loads each file and finds its kernels."""

import ctypes
import json
import sys
from pathlib import Path

hip = ctypes.CDLL(sys.argv[1])
for path, kernels in json.loads(sys.argv[2]).items():
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    data = Path(path).read_bytes()
    if status := hip.hipModuleLoadData(ctypes.byref(module), data):
        sys.exit(f"hipModuleLoadData gave {status} for {path}")
    for kernel in kernels:
        if status := hip.hipModuleGetFunction(ctypes.byref(function), module, kernel.encode()):
            sys.exit(f"hipModuleGetFunction gave {status} for {kernel}")
