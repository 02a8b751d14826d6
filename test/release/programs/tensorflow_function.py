"""A function for XLA that needs ocml, judged by numpy."""

import numpy as np
import tensorflow as tf

tf.config.set_soft_device_placement(False)
(gpu,) = tf.config.list_physical_devices("GPU")
tf.config.experimental.set_memory_growth(gpu, True)
x = np.random.default_rng(0).uniform(0, 4, (16, 300)).astype("f")
with tf.device("/GPU:0"):
    result = tf.function(lambda x: tf.exp(tf.sin(x)) + tf.math.log1p(x), jit_compile=True)(x)
assert "GPU" in result.device
np.testing.assert_allclose(result, np.exp(np.sin(x.astype("d"))) + np.log1p(x), rtol=1e-5)
print(f"TensorFlow {tf.__version__} gives numpy's {x.size} values, on HIP and the emulator.")
