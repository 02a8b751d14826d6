"""A module can make us read no other file."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

import bcresolve
from bcresolve import ErrorCode
from kernels import function_calling, kernel_calling, save
from parts import program, run

pytestmark = pytest.mark.usefixtures("rocm")

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
SPELLINGS = [
    '.incbin "{path}"',
    '.include "{path}"',
    '.InCbIn "{name}"',
    '.macro read a, b\n.\\a\\b "{path}"\n.endm\nread inc, bin',
    '.irp what, lude\n.inc\\what "{path}"\n.endr',
]


def escaped(text):
    return "".join(each if each.isalnum() else f"\\{ord(each):02X}" for each in text)


def with_assembly(assembly, is_inline):
    if is_inline:
        call = f'call void asm sideeffect "{escaped(assembly)}", ""()'
        return f"{TRIPLE}define amdgpu_kernel void @k() {{\n{call}\nret void\n}}"
    return f'{TRIPLE}module asm "{escaped(assembly)}"\n' + kernel_calling("__ocml_sin_f32")


@pytest.fixture
def secret():
    """Opening a FIFO blocks, so even a read whose result is thrown away shows."""
    os.mkfifo("secret")
    return Path("secret").resolve()


@pytest.mark.parametrize("is_inline", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_assembly_opens_no_file(secret, spelling, is_inline):
    module = with_assembly(spelling.format(path=secret, name=secret.name), is_inline)
    resolver = bcresolve.Resolver(timeout=60)
    for way in ({}, {"quick": True}, {"opt_level": 0}):
        with pytest.raises(bcresolve.Error, match="reads a file") as caught:
            resolver.compile(module, "gfx90a", **way)
        assert caught.value.code == ErrorCode.INVALID_MODULE
    assert resolver.link(module, "gfx90a").data
    # LLVM prints a function's assembly without parsing it.
    with nullcontext() if is_inline else pytest.raises(bcresolve.Error, match="reads a file"):
        assert secret.name.encode() in resolver.compile(module, "gfx90a", text=True).data


def test_the_assembly_of_a_second_input_or_a_library_opens_no_file(secret):
    helper = f'module asm "{escaped(SPELLINGS[0].format(path=secret))}"\n'
    helper += function_calling("helper", "__ocml_sin_f32")
    main = kernel_calling("helper")
    for files in ({"module": [main, helper]}, {"module": main, "libraries": helper}):
        with pytest.raises(bcresolve.Error, match="reads a file"):
            bcresolve.compile(target="gfx90a", timeout=60, **files)


def test_other_assembly_works_and_its_errors_are_its_own():
    resolver = bcresolve.Resolver()
    harmless = with_assembly('.section .rodata\n.ascii ".incbin stays text"', is_inline=False)
    for _ in range(2):
        assert b".incbin stays text" in resolver.compile(harmless, "gfx90a").data
    with pytest.raises(bcresolve.Error, match="s_nothing") as caught:
        resolver.compile(with_assembly("s_nothing", is_inline=True), "gfx90a")
    assert caught.value.code == ErrorCode.CODE_GENERATION


def test_the_linker_opens_no_library_that_a_module_names(secret):
    named = f'!llvm.dependent-libraries = !{{!0}}\n!0 = !{{!"{secret}"}}\n'
    section = f'.section .deplibs, "MS", @llvm_dependent_libraries, 1\n.asciz "{secret}"'
    for module in (kernel_calling("__ocml_sin_f32") + named, with_assembly(section, False)):
        assert bcresolve.compile(module, "gfx90a", timeout=60).kernels


def test_a_thin_archive_is_refused_with_a_command_that_works():
    helper = save("helper.ll", TRIPLE + function_calling("helper", "__ocml_sin_f32"))
    run(program("llvm-as-22"), helper)
    run(program("llvm-ar-22"), "rc", "--thin", "thin.a", "helper.bc")
    for library in ("thin.a", Path("thin.a").read_bytes()):
        with pytest.raises(bcresolve.Error, match="thin archive") as caught:
            bcresolve.compile(kernel_calling("helper"), "gfx90a", libraries=library)
        assert "llvm-ar qcL whole.a" in caught.value.fix
    run(program("llvm-ar-22"), "qcL", "whole.a", "thin.a")
    assert bcresolve.compile(kernel_calling("helper"), "gfx90a", libraries="whole.a").kernels
