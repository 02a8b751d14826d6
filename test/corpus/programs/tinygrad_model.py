"""tinygrad_model.py CHIP FOLDER: writes every kernel that tinygrad emits for a training step of a
convolutional net and for a transformer block. Its null device runs nothing."""

import itertools
import os
import sys
from pathlib import Path

chip, folder = sys.argv[1], Path(sys.argv[2])
os.environ.update(DEV=f"NULL:AMDLLVM:{chip}", CACHELEVEL="0", NO_COLOR="1", PARALLEL="0")

# tinygrad reads the environment as it is imported.
from tinygrad import Context, Tensor, dtypes, nn  # noqa: E402
from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler  # noqa: E402

numbers = itertools.count()


def write_kernel(_compiler, source):
    number = next(numbers)
    (folder / f"{number:03}.{chip}.ll").write_text(source)
    return b"x%d" % number


class Net:
    def __init__(self):
        sizes = ((3, 32), (32, 32), (32, 64))
        self.convolutions = [nn.Conv2d(a, b, 3, padding=1) for a, b in sizes]
        self.norms = [nn.BatchNorm(b) for _, b in sizes]
        self.dense = nn.Linear(64, 10)

    def __call__(self, x):
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            x = norm(convolution(x)).gelu().max_pool2d()
        return self.dense(x.mean((2, 3)))


def train():
    net = Net()
    optimiser = nn.optim.Adam(nn.state.get_parameters(net))
    with Context(TRAINING=1):
        optimiser.zero_grad()
        scores = net(Tensor.randn(32, 3, 32, 32))
        scores.sparse_categorical_crossentropy(Tensor.randint(32, high=10)).backward()
        optimiser.step()


def halves(*shape):
    return Tensor.empty(*shape, dtype=dtypes.half)


def transform():
    x = halves(2, 256, 512)
    q, k, v = [
        (x.layernorm() @ halves(512, 512)).reshape(2, 256, 8, 64).transpose(1, 2) for _ in range(3)
    ]
    attended = q.scaled_dot_product_attention(k, v, is_causal=True)
    y = x + attended.transpose(1, 2).reshape(2, 256, 512) @ halves(512, 512)
    ((y @ halves(512, 2048)).silu() @ halves(2048, 512)).log_softmax().realize()


AMDLLVMCompiler.compile = write_kernel
train()
transform()
