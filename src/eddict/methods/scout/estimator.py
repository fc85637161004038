"""A predictor that finds the agent's place in its observations, from a warm-up of random play."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll

STRIDE = 0.04  # of the code in a step, when it moves; so an option can go about 1


class CountingEstimator(nn.Module):
    """It learns by counting, not by gradients. Frames are consecutive, as a torso takes them."""

    num_actions: int
    warm_up: int  # replayed unrolls
    tremor: ClassVar[float] = 0.0  # how far the code can stray while the agent stands still

    def setup(self) -> None:
        self.seen = self.variable(STATS, "seen", jnp.zeros, ())

    def __call__(self, frames: jax.Array) -> jax.Array:
        """[B, S, d] codes."""
        raise NotImplementedError

    def surroundings(self, frames: jax.Array, codes: jax.Array) -> jax.Array:
        """[B, S, F]: the observations, from the agent's own point of view."""
        raise NotImplementedError

    def take_in(self, unroll: Unroll, share: jax.Array) -> None:
        """Gives a batch this `share` of the running means."""
        raise NotImplementedError

    def is_warming_up(self) -> jax.Array:
        return self.seen.value < self.warm_up

    def observe(self, unroll: Unroll) -> None:
        if not self.is_initializing():
            batch = len(unroll.frames)
            # Early batches repeat the same few unrolls, so later ones count for more.
            self.take_in(unroll, 1 / (1 + self.seen.value / batch / 3))
            self.seen.value += batch  # on and on, or its running average would never get there
