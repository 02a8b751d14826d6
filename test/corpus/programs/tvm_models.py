"""Whole models for TVM: ResNet-18 and a two-layer GPT-style decoder."""

from itertools import pairwise

from tvm.relax.frontend import nn
from tvm.relax.frontend.nn import op


class Block(nn.Module):
    def __init__(self, before, after, stride):
        self.first = nn.Conv2D(before, after, 3, stride, 1)
        self.second = nn.Conv2D(after, after, 3, 1, 1)
        self.norm = nn.GroupNorm(8, after)
        self.shortcut = nn.Conv2D(before, after, 1, stride, 0) if stride > 1 else None

    def forward(self, x):
        y = self.norm(self.second(op.silu(self.first(x))))
        return op.relu(y + (self.shortcut(x) if self.shortcut else x))


class ResNet(nn.Module):
    def __init__(self):
        self.stem = nn.Conv2D(3, 64, 7, 4, 3)
        widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
        self.blocks = nn.ModuleList([Block(a, b, b // a) for a, b in pairwise(widths)])
        self.dense = nn.Linear(512, 1000)

    def forward(self, x):
        x = op.relu(self.stem(x))
        for block in self.blocks:
            x = block(x)
        return op.softmax(self.dense(op.sum(x, axis=[2, 3])))


class Layer(nn.Module):
    def __init__(self, width, hidden):
        self.width = width
        self.first_norm = nn.LayerNorm(width)
        self.second_norm = nn.RMSNorm(width, -1)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, x):
        q, k, v = [
            op.permute_dims(op.reshape(part, (1, 128, self.width // 64, 64)), [0, 2, 1, 3])
            for part in op.split(self.qkv(self.first_norm(x)), 3, axis=2)
        ]
        heads = op.matmul(op.softmax(op.matmul(q, op.permute_dims(k, [0, 1, 3, 2])) * 0.125), v)
        x = x + self.out(op.reshape(op.permute_dims(heads, [0, 2, 1, 3]), (1, 128, self.width)))
        approximation = "tanh" if self.up.out_features % 3 else None
        return x + self.down(op.gelu(self.up(self.second_norm(x)), approximation))


class GPT(nn.Module):
    def __init__(self):
        self.embedding = nn.Embedding(32000, 768)
        self.layers = nn.ModuleList([Layer(768, 3072), Layer(768, 2048)])
        self.head = nn.Linear(768, 32000)

    def forward(self, tokens):
        x = self.embedding(tokens)
        for layer in self.layers:
            x = layer(x)
        return op.softmax(op.sigmoid(self.head(x)))


def model(name):
    if name == "resnet18":
        image = nn.spec.Tensor((1, 3, 224, 224), "float32")
        return ResNet().export_tvm({"forward": {"x": image}})[0]
    gpt = GPT()
    gpt.to("float16" if name == "gpt-f16" else "float32")
    return gpt.export_tvm({"forward": {"tokens": nn.spec.Tensor((1, 128), "int32")}})[0]
