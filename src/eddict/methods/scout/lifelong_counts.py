"""How seldom the agent has been at each place, over all of replay.

Only the code is counted. Any other entry of an observation might be the score, which nothing in
random play tells from a room's number, and counting it would pay the agent for scoring.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.methods.scout.episodic_counts import slots
from eddict.methods.scout.estimator import STRIDE

COMMON = 4000  # a place is no longer rare once it holds one step in this many
COUNTERS = 2**15
_MEMORY = 2000  # batches


class LifelongCounts(nn.Module):
    @nn.compact
    def __call__(self, codes: jax.Array, valid: jax.Array) -> jax.Array:
        """Counts the `valid` ones of [B, T, d] codes. Returns [B, T]: 1 if new, and down to 0."""
        counts = self.variable(STATS, "counts", jnp.zeros, COUNTERS)
        cells = slots(codes, STRIDE, COUNTERS)
        known = counts.value
        if not self.is_initializing():
            counts.value = (known * (1 - 1 / _MEMORY)).at[cells[:, ::4]].add(valid[:, ::4])
        return jax.lax.rsqrt(1 + COMMON * known[cells] / (known.sum() + 1))
