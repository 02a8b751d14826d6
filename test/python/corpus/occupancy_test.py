"""The occupancy that we work out from a code object is the one that LLVM notes in its assembly."""

import random
import re

import pytest

import bcresolve
from corpus import modules_of, target_of
from kernels import EXHAUSTIVE, save
from parts import program, run


def check_occupancy(resolver, module, target):
    """Both figures are of one compile. Gives what limits each kernel."""
    text = resolver.compile(module, target, text=True).data.decode()
    pattern = r"(?s)\.amdhsa_kernel (\S+).*?; Occupancy: (\d+)"
    expected = {name: int(waves) for name, waves in re.findall(pattern, text)}
    # TVM's has a fourth part.
    triple = re.search(rf'\.amdgcn_target "(.*?)-+{target}', text)[1]
    words = (f"--triple={triple}", f"--mcpu={target}", "--filetype=obj", "-o", "k.o")
    run(program("llvm-mc-22"), *words, save("k.s", text))
    kernels = resolver.inspect("k.o", target).kernels
    assert {kernel.name: kernel.waves_per_simd for kernel in kernels} == expected != {}
    return [kernel.waves_limited_by for kernel in kernels]


def retargeted(module, target):
    text = re.sub(r'"target-features"="[^"]*"', "", module.read_text())
    return text.replace(f'"{target_of(module)}"', f'"{target}"')


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx1100"])
def test_the_corpus(target):
    resolver = bcresolve.Resolver(built_in=True)
    modules = [each for each in modules_of("triton") if target_of(each) == target]
    portable = modules_of("tinygrad") + modules_of("tvm") + modules_of("xla")
    if not EXHAUSTIVE:
        modules, portable = modules[:1], random.Random(target).sample(portable[:100], 4)
    limits = []
    for module in modules + portable:
        # A few of tinygrad's use an instruction of their own chip.
        if module in modules or target == "gfx1100" or "amdgcn.wmma" not in module.read_text():
            limits += check_occupancy(resolver, retargeted(module, target), target)
    print(target, {limit: limits.count(limit) for limit in limits})


def test_each_limit_on_each_kind_of_chip():
    def kernel(index, register, lds, group):
        return f"""@lds{index} = internal addrspace(3) global [{lds} x i8] poison
          define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="1,{group}" {{
            store volatile i8 0, ptr addrspace(3) @lds{index}
            call void asm sideeffect "", "~{{{register}}}"()
            ret void }}\n"""

    generator, resolver, limits = random.Random(1), bcresolve.Resolver(built_in=True), set()
    for target in [
        "gfx803",
        "gfx906",
        "gfx908",
        "gfx950",
        "gfx1010",
        "gfx1030",
        "gfx1102",
        "gfx1201",
    ]:
        module = "".join(
            kernel(
                index,
                generator.choice(
                    [f"v{generator.randrange(250)}", f"s{generator.randrange(33, 95)}"]
                ),
                generator.choice([1, generator.randrange(1, 60000)]),
                generator.choice([32, 64, 128, 192, 256]),
            )
            for index in range(25)
        )
        limits.update(check_occupancy(resolver, module, target))
    assert limits == {"chip", "vgprs", "sgprs", "lds"}
