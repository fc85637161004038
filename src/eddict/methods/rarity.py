"""How seldom the code has been in each cell, over all of replay."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.methods.locator import STRIDE
from eddict.methods.trail import SLOTS, slots

COMMON = 4000  # a cell is no longer rare once it holds one step in this many
_MEMORY = 2000  # batches


class Rarity(nn.Module):
    @nn.compact
    def __call__(self, codes: jax.Array) -> jax.Array:
        """Counts a batch of [B, T, d] codes. Returns [B, T], from 1 for a new cell down to 0."""
        counts = self.variable(STATS, "counts", jnp.zeros, SLOTS)
        cells, known = slots(codes, STRIDE), counts.value
        if not self.is_initializing():
            counts.value = (known * (1 - 1 / _MEMORY)).at[cells[:, ::4]].add(1)
        return jax.lax.rsqrt(1 + COMMON * known[cells] / (known.sum() + 1))
