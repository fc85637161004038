"""Scaling of observations, from data."""

import flax.linen as nn
import jax
import jax.numpy as jnp

STATS = "stats"  # the Flax collection for whatever is learned without gradients

_MIN_VARIANCE = 1e-8


class Normaliser(nn.Module):
    """Subtracts each entry's running mean and divides by one running deviation.

    The mean takes the background out of an image. One deviation for all entries keeps their
    proportions, so that an entry which barely varies is not blown up.
    """

    shape: tuple[int, ...]

    def setup(self) -> None:
        self.count = self.variable(STATS, "count", jnp.zeros, ())
        self.mean = self.variable(STATS, "mean", jnp.zeros, self.shape)
        self.variance = self.variable(STATS, "variance", jnp.ones, self.shape)

    def observe(self, x: jax.Array) -> None:
        """Merges a batch [B, *shape] into the moments, weighing all batches equally."""
        x = x.astype(jnp.float32)
        self.count.value += 1
        share = 1 / self.count.value
        shift = x.mean(0) - self.mean.value
        self.mean.value += share * shift
        self.variance.value += share * (x.var(0) + (1 - share) * shift**2 - self.variance.value)

    def __call__(self, x: jax.Array) -> jax.Array:
        scale = jax.lax.rsqrt(self.variance.value.mean() + _MIN_VARIANCE)
        return (x - self.mean.value) * scale
