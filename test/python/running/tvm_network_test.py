"""What TVM compiles through the adapter gives, on the emulator, the numbers of its CPU build."""

import numpy as np
import pytest
import tvm
from tvm import relax
from tvm.relax.frontend import nn
from tvm.relax.frontend.nn import op
from tvm.s_tir import dlight
from tvm.script import tirx as T

import bcresolve.tvm
from kernels import emulate


class Network(nn.Module):
    def __init__(self):
        self.first = nn.Conv2D(3, 8, 3, 1, 1)
        self.second = nn.Conv2D(8, 16, 3, 1, 1)
        self.dense = nn.Linear(16 * 4 * 4, 10)

    def forward(self, x):
        for convolution, pool in [
            (self.first, relax.op.nn.max_pool2d),
            (self.second, relax.op.nn.avg_pool2d),
        ]:
            x = op.wrap_nested(pool(op.relu(convolution(x))._expr, (2, 2), (2, 2)), "pool")
        return op.softmax(self.dense(op.reshape(x, (1, 256))))


def kernels_of(function, adapter):
    """The device functions that TVM makes of it, in the order of their launches."""
    build, modules = tvm.get_global_func("target.build.rocm"), []

    def keep_and_build(module, target):
        modules.append(module)
        return build(module, target)

    tvm.register_global_func("target.build.rocm", keep_and_build, override=True)
    tvm.compile(function, adapter.target)
    tvm.register_global_func("target.build.rocm", build, override=True)
    return sorted((name.name_hint, kernel) for name, kernel in modules[0].functions.items())


def shape_of(kernel):
    extents = dict(bcresolve.tvm._thread_extents(kernel.body))
    sizes = {"grid": "blockIdx", "block": "threadIdx"}
    return {key: [extents.get(f"{tag}.{axis}", 1) for axis in "xyz"] for key, tag in sizes.items()}


def run_on_emulator(function, adapter, arrays):
    """TVM's host code needs its ROCm runtime, so the launches are made here, by buffers' names."""
    for name, kernel in kernels_of(function, adapter):
        names = [parameter.name.removesuffix("_ptr") for parameter in kernel.params]
        args = [arrays.setdefault(each, np.zeros(1 << 16, "f")) for each in names]
        emulate(adapter.last_code_object, *args, kernel=name, **shape_of(kernel))


@pytest.mark.parametrize("chip", ["gfx1030", "gfx906"])
def test_each_kernel_of_a_convolutional_net(chip):
    image = nn.spec.Tensor((1, 3, 16, 16), "float32")
    module = relax.get_pipeline("zero")(Network().export_tvm({"forward": {"x": image}})[0])
    functions = {
        name.name_hint: each
        for name, each in module.functions.items()
        if isinstance(each, tvm.tirx.PrimFunc)
    }
    for layer in ("conv2d", "max_pool", "avg_pool", "matmul", "softmax"):
        assert any(layer in name for name in functions)
    random = np.random.default_rng(1)
    for name, private in functions.items():
        function = private.with_attr("global_symbol", "main")
        buffers = list(function.params)
        arrays = {
            each.name: random.standard_normal(tuple(map(int, each.shape)), "f") for each in buffers
        }
        tensors = [tvm.runtime.tensor(array) for array in arrays.values()]
        tvm.compile(function, "llvm")(*tensors)

        adapter = bcresolve.tvm.install(chip, built_in=True)
        rules = (
            dlight.gpu.Matmul(),
            dlight.gpu.GEMV(),
            dlight.gpu.Reduction(),
            dlight.gpu.GeneralReduction(),
            dlight.gpu.Fallback(),
        )
        with adapter.target:
            scheduled = dlight.ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": function}))
        run_on_emulator(scheduled, adapter, arrays)
        np.testing.assert_allclose(
            arrays[buffers[-1].name], tensors[-1].numpy(), rtol=1e-4, atol=1e-4, err_msg=name
        )


def test_a_group_of_1024_threads_launches():
    @T.prim_func(s_tir=True)
    def sine(x: T.Buffer((1024,), "float32")):
        for i in T.thread_binding(1024, thread="threadIdx.x"):
            x[i] = T.sin(x[i])

    x = np.arange(1024, dtype="f")
    run_on_emulator(sine, bcresolve.tvm.install("gfx90a", built_in=True), {"x": x})
    np.testing.assert_allclose(x, np.sin(np.arange(1024)), atol=1e-6)
