import jax
import numpy as np
import pytest

from eddict.learning.torsos import Nature


@pytest.mark.parametrize("shape", [(6, 12, 36, 36, 1), (3, 2, 47, 58, 3)])
def test_a_cpu_gets_the_values_and_gradients_of_plain_convolutions(shape, monkeypatch):
    torso = Nature(stack=2, width=8, layer_norm=False, dtype=np.float32)
    frames = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    weights = jax.jit(torso.init)(jax.random.key(0), frames)

    def measure():
        loss = jax.value_and_grad(lambda w, x: (torso.apply(w, x) ** 2).mean(), argnums=(0, 1))
        return jax.tree.leaves(jax.jit(loss)(weights, frames))

    ours = measure()
    monkeypatch.setattr("eddict.learning.convolution.has_accelerator", lambda: True)
    for value, truth in zip(ours, measure(), strict=True):
        assert np.linalg.norm(value - truth) < 1e-4 * np.linalg.norm(truth)
