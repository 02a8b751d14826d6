"""Judges a code object with programs that are not ours."""

import json
import re
import sys
from pathlib import Path

from parts import hip_library, mock_gpu, program, run


def check_code_object(path, target, wave_size, version):
    text = run(program("llvm-readelf-22"), "--file-header", "--notes", "--dyn-syms", path).stdout
    assert "DYN (Shared object file)" in text
    assert re.search(rf"Flags: +0x\w+, {target}\b", text)
    assert re.search(rf"ABI Version: +{version - 2}\n", text)
    assert set(re.findall(r"\.wavefront_size: (\d+)", text)) == {str(wave_size)}
    assert not re.findall(r" UND +(\S+)", text)


def load_all_in_hip(kernels_by_path, gpu, status=0):
    """Loads them in real HIP on the mock driver."""
    script = Path(__file__).with_name("load_in_hip.py")
    command = (sys.executable, script, hip_library(), json.dumps(kernels_by_path))
    return run(*command, variables=mock_gpu(gpu), status=status)


def load_in_hip(path, kernel, gpu, status=0):
    return load_all_in_hip({str(path): [kernel]}, gpu, status)
