"""Compiles a module, and runs its kernel `k` on four numbers:  run.py MODULE TARGET"""

import sys
from array import array

import bcresolve

code = bcresolve.compile(sys.argv[1], sys.argv[2])
numbers = array("f", [0, 1, 2, 3])
result = bcresolve.launch(code, "k", grid=1, block=len(numbers), args=[numbers])
print(f"on the {result.device}:", *(f"{number:g}" for number in numbers))
