"""Modules that grow in one way each. A docstring is its row's label."""

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
LANES_OWN = (
    "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
    "%in0 = getelementptr float, ptr addrspace(1) %in, i32 %lane",
    "%out0 = getelementptr float, ptr addrspace(1) %out, i32 %lane",
)


def kernel(name, lines):
    head = f"define amdgpu_kernel void @{name}(ptr addrspace(1) noalias %in, "
    head += "ptr addrspace(1) noalias %out, float %v0) {\n"
    return head + "".join(f"  {line}\n" for line in [*lines, "ret void"]) + "}\n"


def sine(index):
    lines = [f"%x = fadd float %v0, {index}.0", "%y = call float @llvm.sin.f32(float %x)"]
    return kernel(f"k{index}", [*lines, "store float %y, ptr addrspace(1) %out"])


def kernels(count):
    """Kernels in one module"""
    return TRIPLE + "".join(map(sine, range(count)))


def inputs(count):
    """Inputs of one kernel each"""
    return [TRIPLE + sine(index) for index in range(count)]


def calls(count):
    """Calls of pow in one kernel"""
    lines = [
        f"%v{index + 1} = call float @llvm.pow.f32(float %v{index}, float %v0)"
        for index in range(count)
    ]
    return TRIPLE + kernel("k", [*lines, f"store float %v{count}, ptr addrspace(1) %out"])


def divisions(count):
    """Loads, divisions and stores in one block"""
    return block_of_divisions(count, lambda index: max(index - 1, 0), 16)


def scattered_divisions(count):
    """The same, with every value live at once"""
    return block_of_divisions(count, lambda index: (37 * index + 11) % count, count)


def load(index):
    return [
        f"%from{index} = getelementptr float, ptr addrspace(1) %in0, i32 {64 * index}",
        f"%x{index} = load float, ptr addrspace(1) %from{index}",
    ]


def store(index, value):
    return [
        f"%to{index} = getelementptr float, ptr addrspace(1) %out0, i32 {64 * index}",
        f"store float {value}, ptr addrspace(1) %to{index}",
    ]


def block_of_divisions(count, divisor_of, batch):
    lines = list(LANES_OWN)
    for first in range(0, count, batch):
        indexes = range(first, min(first + batch, count))
        for index in indexes:
            lines += load(index)
        for index in indexes:
            lines.append(f"%y{index} = fdiv float %x{index}, %x{divisor_of(index)}")
            lines += store(index, f"%y{index}")
    return TRIPLE + kernel("k", lines)


def conditions(count):
    """Stores in one kernel, each under its own condition"""
    lines = list(LANES_OWN)
    for index in range(count):
        lines += [
            *load(index),
            f"%above{index} = fcmp ogt float %x{index}, %v0",
            f"br i1 %above{index}, label %then{index}, label %next{index}",
            f"then{index}:",
            *store(index, f"%x{index}"),
            f"br label %next{index}",
            f"next{index}:",
        ]
    return TRIPLE + kernel("k", lines)
