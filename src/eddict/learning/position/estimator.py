"""What the position estimators have in common."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.envs.spec import Spaces
from eddict.learning.unroll import Unroll

STRIDE = 0.035  # about the length of a usual step, in the units of offsets
JUMP = 5.0  # usual steps; a longer move is a respawn or a change of room


class Fit(NamedTuple):
    """An estimator on a batch of unrolls. Its ends are in the units of offsets."""

    first: jax.Array  # [B, d]: f(s_0)
    last: jax.Array  # [B, d]: where movement alone leads from there
    inverse_loss: jax.Array  # what finds a position without offsets, such as an inverse model
    penalty: jax.Array


class PositionEstimator(nn.Module):
    """Takes [B, S + stack - 1, ...] consecutive frames, as they were observed."""

    spaces: Spaces
    dim: int

    def __call__(self, frames: jax.Array) -> jax.Array:
        """[B, S, d] positions, in usual steps. No gradient reaches the weights."""
        raise NotImplementedError

    def surroundings(self, frames: jax.Array) -> jax.Array:
        """[B, S, F]: the observations from the agent's own point of view, with no gradient."""
        raise NotImplementedError

    def fit(self, unroll: Unroll) -> Fit:
        """All that passes gradients. Call it once an update, since it keeps running statistics."""
        raise NotImplementedError

    @property
    def tremor(self) -> float:
        """How far the position can stray, in usual steps, while the agent stands still."""
        raise NotImplementedError


def without_jumps(moves: jax.Array, stride: jax.Array | float = 1.0) -> jax.Array:
    """[..., d] moves of a position whose usual step is `stride`, with 0 for each jump."""
    return jnp.where(jnp.any(abs(moves) > JUMP * stride, axis=-1, keepdims=True), 0, moves)
