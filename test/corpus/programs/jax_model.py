"""One XLA module: a training step with no BLAS, and random numbers, sort, scan, scatter, and bf16,
fp8, f64 and complex maths. XLA's dump `ir-no-opt` of it, by JAX 0.5.0, is in the folder above."""

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def matmul(a, b):
    return (a[..., None] * b).sum(-2)


def loss(weights, ids, key):
    x = weights[0][ids]
    for w in weights[1:]:
        x = jax.nn.gelu(matmul(jax.nn.standardize(x), w), False)
        x = x * jax.nn.softmax(x) + jnp.tanh(x.astype(jnp.bfloat16)).astype("f")
    x = x + jax.random.normal(key, x.shape, "f")
    return -jax.nn.log_softmax(x)[:, 0].mean(), x


@jax.jit
def step(weights, ids):
    gradients, x = jax.grad(loss, has_aux=True)(weights, ids, jax.random.key(ids[0]))
    d = x.astype("d")
    return (
        [w - 0.01 * g / jnp.sqrt(g * g + 1e-8) for w, g in zip(weights, gradients, strict=True)],
        jnp.sort(x),
        jnp.cumsum(x, 1),
        jax.lax.lgamma(d) + d**d + jnp.arctan2(d, d + 1) + jnp.fmod(d, 3.0),
        jnp.exp(x.astype("e")),
        jnp.exp(x * 1j),
        x.astype(jnp.float8_e4m3fnuz),
    )


shapes = [(1000, 64), (64, 128), (128, 256), (256, 96), (96, 64)]
jax.block_until_ready(step([np.ones(shape, "f") for shape in shapes], np.ones(256, "i")))
