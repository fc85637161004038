"""Scaling from data."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

STATS = "stats"  # the Flax collection for whatever is learned without gradients

_MIN_VARIANCE = 1e-24
# Bounds for what has only just begun to vary. A small sprite is rightly far from the mean.
_MAX_DEVIATIONS = 10.0
_MAX_SHARED_DEVIATIONS = 256.0
_FADE_UPDATES = 500  # that its statistics remember


class Normaliser(nn.Module):
    """Subtracts each entry's running mean and divides by a running deviation.

    The mean takes the background out of an image. Entries in the same unit share one deviation,
    which keeps their proportions, so that a pixel which barely varies is not blown up.
    """

    shape: tuple[int, ...]
    blocks: tuple[tuple[int, bool], ...] = ()  # as in `Spaces`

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
        mean, variance = self.mean.value, self.variance.value
        if not self.blocks:
            scaled = (x - mean) * jax.lax.rsqrt(variance.mean() + _MIN_VARIANCE)
            return scaled.clip(-_MAX_SHARED_DEVIATIONS, _MAX_SHARED_DEVIATIONS)
        sizes, shared = np.transpose(self.blocks)
        # The relative floor keeps a constant entry's rounding errors small.
        parts = jnp.split(variance + (1e-5 * mean) ** 2, sizes.cumsum()[:-1])
        variance = jnp.concatenate(
            [jnp.full_like(p, p.mean()) if s else p for p, s in zip(parts, shared, strict=True)]
        )
        scaled = (x - mean) * jax.lax.rsqrt(variance + _MIN_VARIANCE)
        return scaled.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)


class Fade(nn.Module):
    """Fades out the entries that take many steps to cross their range, such as x on open ground.

    They say where the agent has been heading rather than how to move, and a policy that reads
    them has to learn its gait again in every place.
    """

    steps: float  # an entry whose deviation is this many of its steps keeps half of its size

    @nn.compact
    def __call__(self, frames: jax.Array, x: jax.Array) -> jax.Array:
        """[B, S, entries] `frames`, of which it keeps statistics in an update, and their `x`."""
        moments = self.variable(STATS, "moments", jnp.zeros, (2, x.shape[-1]))
        if self.is_mutable_collection(STATS) and not self.is_initializing():
            frames = frames.astype(jnp.float32)
            batch = jnp.stack(
                [frames[:, -1].var(0), jnp.mean(jnp.diff(frames, axis=1) ** 2, (0, 1))]
            )
            moments.value += (batch - moments.value) / _FADE_UPDATES
        variance, step_variance = moments.value
        ratio = variance / (self.steps**2 * step_variance + _MIN_VARIANCE)
        return x / (1 + jnp.minimum(ratio, 100) ** 3)


def whiten(x: jax.Array) -> jax.Array:
    """[B, d] -> uncorrelated columns of mean 0 and variance 1, by Gram-Schmidt."""
    columns: list[jax.Array] = []
    for column in (x - x.mean(0)).T:
        if columns:
            earlier = jnp.stack(columns, axis=1)
            column -= earlier @ (column @ earlier) / len(x)
        columns.append(column * jax.lax.rsqrt(jnp.mean(column**2) + 1e-6))
    return jnp.stack(columns, axis=1)
