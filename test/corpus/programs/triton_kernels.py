"""Tutorial-style Triton kernels and how to specialise them."""

import triton
import triton.language as tl
from triton.compiler import ASTSource
from triton.language.extra import libdevice


@triton.jit
def matmul(a, b, c, M, N, K, sam, sbk, scm, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    pid = tl.program_id(0)
    nm = tl.cdiv(M, BM)
    nn = tl.cdiv(N, BN)
    g = 8 * nn
    fm = (pid // g) * 8
    gs = min(nm - fm, 8)
    pm = fm + ((pid % g) % gs)
    pn = (pid % g) // gs
    om = (pm * BM + tl.arange(0, BM)) % M
    on = (pn * BN + tl.arange(0, BN)) % N
    ok = tl.arange(0, BK)
    ap = a + om[:, None] * sam + ok[None, :]
    bp = b + ok[:, None] * sbk + on[None, :]
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, tl.cdiv(K, BK)):
        acc = tl.dot(
            tl.load(ap, mask=ok[None, :] < K - k * BK, other=0.0),
            tl.load(bp, mask=ok[:, None] < K - k * BK, other=0.0),
            acc,
        )
        ap += BK
        bp += BK * sbk
    acc = 0.5 * acc * (1 + libdevice.erf(acc * 0.70710678))
    cm = pm * BM + tl.arange(0, BM)
    cn = pn * BN + tl.arange(0, BN)
    tl.store(
        c + scm * cm[:, None] + cn[None, :],
        acc.to(tl.float16),
        mask=(cm[:, None] < M) & (cn[None, :] < N),
    )


@triton.jit
def softmax(o, x, s, rows, cols, B: tl.constexpr):
    for r in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=2):
        i = tl.arange(0, B)
        v = tl.load(x + r * s + i, mask=i < cols, other=-float("inf"))
        e = tl.exp(v - tl.max(v, axis=0))
        tl.store(o + r * s + i, e / tl.sum(e, axis=0), mask=i < cols)


@triton.jit
def layernorm(X, Y, W, Bi, Mean, Rstd, s, N, eps, B: tl.constexpr):
    r = tl.program_id(0)
    X += r * s
    Y += r * s
    m = tl.zeros([B], dtype=tl.float32)
    for o in range(0, N, B):
        c = o + tl.arange(0, B)
        m += tl.load(X + c, mask=c < N, other=0.0).to(tl.float32)
    mean = tl.sum(m, axis=0) / N
    v = tl.zeros([B], dtype=tl.float32)
    for o in range(0, N, B):
        c = o + tl.arange(0, B)
        x = tl.where(c < N, tl.load(X + c, mask=c < N, other=0.0).to(tl.float32) - mean, 0.0)
        v += x * x
    rstd = libdevice.rsqrt(tl.sum(v, axis=0) / N + eps)
    tl.store(Mean + r, mean)
    tl.store(Rstd + r, rstd)
    for o in range(0, N, B):
        c = o + tl.arange(0, B)
        k = c < N
        tl.store(
            Y + c,
            (tl.load(X + c, mask=k).to(tl.float32) - mean) * rstd * tl.load(W + c, mask=k)
            + tl.load(Bi + c, mask=k),
            mask=k,
        )


@triton.jit
def attention(Q, K, V, Out, L, scale, N, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    m0 = tl.program_id(0) * BM
    h = tl.program_id(1) * N * D
    om = m0 + tl.arange(0, BM)
    od = tl.arange(0, D)
    q = tl.load(Q + h + om[:, None] * D + od[None, :])
    mi = tl.full([BM], -float("inf"), tl.float32)
    li = tl.zeros([BM], tl.float32)
    acc = tl.zeros([BM, D], tl.float32)
    for n in range(0, m0 + BM, BN):
        on = n + tl.arange(0, BN)
        qk = tl.dot(q, tl.load(K + h + on[None, :] * D + od[:, None])) * scale * 1.44269504
        qk = tl.where(om[:, None] >= on[None, :], qk, -1e6)
        mn = tl.maximum(mi, tl.max(qk, 1))
        p = tl.math.exp2(qk - mn[:, None])
        al = tl.math.exp2(mi - mn)
        li = li * al + tl.sum(p, 1)
        acc = tl.dot(
            p.to(tl.float16), tl.load(V + h + on[:, None] * D + od[None, :]), acc * al[:, None]
        )
        mi = mn
    tl.store(L + tl.program_id(1) * N + om, mi + tl.math.log2(li))
    tl.store(Out + h + om[:, None] * D + od[None, :], (acc / li[:, None]).to(tl.float16))


@triton.jit
def pointwise(x, y, n, seed, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    v = tl.load(x + i, mask=i < n)
    v = (
        libdevice.tanh(v)
        + libdevice.pow(v, v)
        + libdevice.log1p(v)
        + tl.sin(v) * tl.randn(seed, i)
        + libdevice.atan(v.to(tl.float64)).to(tl.float32)
    )
    tl.store(y + i, v, mask=i < n)


@triton.jit
def printing(x, B: tl.constexpr):
    tl.device_print("x", tl.load(x + tl.arange(0, B)))


def src(f, types, **c):
    sig = dict(zip(f.arg_names, types.split() + ["constexpr"] * len(c)))
    return ASTSource(
        f,
        sig,
        c,
        {(i,): [["tt.divisibility", 16]] for i, t in enumerate(types.split()) if t != "fp32"},
    )


KERNELS = {
    "matmul": src(matmul, "*fp16 " * 3 + "i32 " * 6, BM=128, BN=128, BK=64),
    "softmax": src(softmax, "*fp32 *fp32 i32 i32 i32", B=4096),
    "layernorm": src(layernorm, "*fp16 " * 4 + "*fp32 *fp32 i32 i32 fp32", B=1024),
    "attention": src(attention, "*fp16 " * 4 + "*fp32 fp32 i32", D=64, BM=128, BN=64),
    "pointwise": src(pointwise, "*fp32 *fp32 i32 i32", B=1024),
    "printing": src(printing, "*fp32", B=64),
}
