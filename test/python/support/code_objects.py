"""Judges a code object with programs that are not ours."""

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


def load_in_hip(path, kernel, gpu, status=0):
    """Loads it in real HIP on the mock driver."""
    script = Path(__file__).with_name("load_in_hip.py")
    command = (sys.executable, script, hip_library(), path, kernel)
    return run(*command, variables=mock_gpu(gpu), status=status)
