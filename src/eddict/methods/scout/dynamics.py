"""Scout's dynamics and value heads: each action's move of the code, and its risk to control."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.control import Prediction, forecast, wave_frequencies
from eddict.learning.normaliser import STATS
from eddict.learning.parts import Head, NetworkSettings
from eddict.methods.scout.estimator import STRIDE


class DynamicsHeads(nn.Module):
    settings: NetworkSettings
    num_actions: int
    dim: int

    @nn.compact
    def __call__(
        self, features: jax.Array, codes: jax.Array, around: jax.Array | None
    ) -> Prediction:
        """With what is `around` the agent, it also gets waves of the code, to tell ledges apart."""
        if around is not None:
            waves = self.variable(STATS, "waves", self._draw_waves)
            phases = jnp.matmul(codes, waves.value, precision="highest")
            sensed = jnp.concatenate([around, jnp.sin(phases), jnp.cos(phases)], axis=-1)
            sensed = nn.relu(nn.Dense(self.settings.width, dtype=self.settings.dtype)(sensed))
            features = jnp.concatenate([features, sensed], axis=-1)
        size = (1 + self.num_actions) * (2 + self.dim)
        return forecast(Head(self.settings, size, layer_norm=True)(features), self.dim)

    def _draw_waves(self) -> jax.Array:
        return wave_frequencies(self.make_rng(), self.dim) / STRIDE
