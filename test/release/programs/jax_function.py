"""A jitted function that needs ocml, judged by numpy."""

import jax
import jax.numpy as jnp
import numpy as np


def function(module, x):
    y = module.exp(module.sin(x)) * module.arctan2(x, x + 1) + module.log1p(x * x)
    return y / y.sum(axis=1, keepdims=True)


(device,) = jax.devices("rocm")
x = np.random.default_rng(0).uniform(0, 4, (16, 300)).astype("f")
result = jax.jit(lambda x: function(jnp, x))(jax.device_put(x, device))
assert result.devices() == {device}
np.testing.assert_allclose(result, function(np, x.astype("d")), rtol=1e-5)
print(f"JAX {jax.__version__} gives numpy's {result.size} values, on HIP and the emulator.")
