"""What the position estimators that are linear in the observation share."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.learning.position.estimator import PositionEstimator

TINY = 1e-20


class LinearMap(PositionEstimator):
    """It reads the entries of the newest frame, each in units of its root mean square step."""

    def setup(self) -> None:
        size = self.spaces.frame_size
        self.roots = self.param("roots", nn.initializers.normal(0.003), (size, self.dim))
        self.count = self.variable(STATS, "count", jnp.zeros, ())
        self.mean = self.variable(STATS, "mean", jnp.zeros, size)
        self.step_variance = self.variable(STATS, "step_variance", jnp.zeros, size)
        self.step_moments = self.variable(STATS, "step_moments", jnp.ones, (2, self.dim))

    def __call__(self, frames: jax.Array) -> jax.Array:
        """The penalties shrink each axis by its own factor, which the unit of a step undoes."""
        absolute, squared = self.step_moments.value
        scale = absolute / (squared * jnp.linalg.norm(self._weights, axis=0) + TINY)
        weights, mean = jax.lax.stop_gradient(
            (self._per_step(self._weights * scale), self.mean.value)
        )
        return jnp.matmul(self._entries(frames) - mean, weights, precision="highest")

    @property
    def tremor(self) -> float:
        return 0.3

    @property
    def _weights(self) -> jax.Array:
        """[entries, d]. About a signed square, so that Adam's noise fades as a weight nears 0."""
        return self.roots * (abs(self.roots) + 0.01)

    def _entries(self, frames: jax.Array) -> jax.Array:
        newest = frames[:, self.spaces.stack - 1 :]
        return newest.reshape(*newest.shape[:2], -1).astype(jnp.float32)

    def _per_step(self, values: jax.Array) -> jax.Array:
        """[entries, n] values over each entry's root mean square step; 0 if it never changes."""
        variance = self.step_variance.value[:, None]
        return values * jnp.where(variance > 0, jax.lax.rsqrt(variance), 0)

    def _begin(self, entries: jax.Array) -> None:
        """Counts a batch of [B, T + 1, entries], before any other statistic takes it in."""
        if not self.is_initializing():
            self.count.value += 1
        self._track(self.mean, entries[:, -1].mean(0))

    def _steps(self, changes: jax.Array) -> jax.Array:
        """[B, T, entries] changes -> the map's [B, T, d] steps, whose sizes it notes."""
        steps = changes @ self._per_step(weights := self._weights)
        unit_steps = abs(steps) / jnp.linalg.norm(weights, axis=0)
        self._track(self.step_moments, jnp.stack([unit_steps, unit_steps**2]).mean((1, 2)))
        return steps

    def _track(self, mean: nn.Variable[jax.Array], value: jax.Array) -> None:
        """Early batches repeat a few unrolls, so later ones count for more."""
        if not self.is_initializing():
            mean.value += (jax.lax.stop_gradient(value) - mean.value) * 3 / (self.count.value + 2)
