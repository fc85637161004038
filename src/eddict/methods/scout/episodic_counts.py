"""Where the code has been in this episode, counted finely enough to judge a single step."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.exploring.grid import cell_index
from eddict.methods.scout.estimator import STRIDE

JUMP = 0.25  # a longer move of the code is a change of room, or a new life
SLOTS = 2**13  # cells are hashed into this many counters
FINE, COARSE = 0.75 * STRIDE, 3 * STRIDE  # sides of cells
NEAR, FAR = np.array([1, 2, 3, 4], np.float32), np.array([2, 4, 8], np.float32)  # steps ahead
FAR_WEIGHT = 0.3
MOVING_BONUS = 0.7
_RECENT = 0.5  # while that memory is above this, a jump is a new life
_NOWHERE = 1e3  # a code from which every move is a jump
_FADING = 0.9  # of the memory of a loss of control, in a step


def walked(moves: jax.Array) -> jax.Array:
    """[..., d] moves of the code, with 0 for each jump."""
    return jnp.where(jnp.linalg.norm(moves, axis=-1, keepdims=True) > JUMP, 0, moves)


class EpisodicCounts(NamedTuple):
    """Of B episodes."""

    code: jax.Array  # [B, d], at the last step
    shift: jax.Array  # [B, d]: from code to place, so that rooms lie side by side
    recently_lost: jax.Array  # [B]: how lately the agent was uncontrollable
    visits: jax.Array  # uint16 [B, SLOTS]

    @classmethod
    def empty(cls, n: int, dim: int) -> "EpisodicCounts":
        """The first life begins as the later ones do: with a jump, after a loss of control."""
        code = jnp.full((n, dim), _NOWHERE, jnp.float32)
        recently_lost = jnp.full(n, _RECENT + 0.01, jnp.float32)  # for the first step only
        return cls(code, jnp.zeros((n, dim)), recently_lost, jnp.zeros((n, SLOTS), jnp.uint16))

    def jump_to(self, code: jax.Array) -> jax.Array:
        """[B, d]: the part of the move to `code` that was not walked."""
        return code - self.code - walked(code - self.code)

    def extend(self, code: jax.Array, uncontrollable: jax.Array) -> "EpisodicCounts":
        # A jump in mid-stride leads to the next room. One after a loss of control is a fresh start.
        shift = jnp.where(self.recently_lost[:, None] > _RECENT, 0, self.shift - self.jump_to(code))
        recently_lost = jnp.maximum(_FADING * self.recently_lost, uncontrollable > 0.75)
        cells = jnp.stack([slots(code + shift, size) for size in (FINE, COARSE)], axis=1)
        visits = self.visits.at[jnp.arange(len(code))[:, None], cells].add(1)
        return EpisodicCounts(code, shift, recently_lost, visits)

    @property
    def visits_here(self) -> jax.Array:
        """[B, 1]: the steps spent hereabouts."""
        return self._count((self.code + self.shift)[:, None], COARSE)

    def novelty(self, moves: jax.Array) -> jax.Array:
        """[B, A]: of the way that lies ahead of each of [B, A, d] moves, if it were kept up."""

        def familiarity(steps: np.ndarray, size: float) -> jax.Array:
            way = (self.code + self.shift)[:, None, None] + moves[:, :, None] * steps[:, None]
            # No cell counts as newer than those before it, or what is behind a wall would attract.
            return jnp.log1p(jax.lax.cummax(self._count(way, size), axis=2)).mean(-1)

        moving = jnp.minimum(2 * jnp.linalg.norm(moves, axis=-1) / STRIDE, 1)
        known = familiarity(NEAR, FINE) + FAR_WEIGHT * familiarity(FAR, COARSE)
        return MOVING_BONUS * moving - known

    def _count(self, places: jax.Array, size: float) -> jax.Array:
        """[B, ..., d] -> [B, ...]."""
        cells = slots(places, size)
        counts = jnp.take_along_axis(self.visits, cells.reshape(len(cells), -1), axis=1)
        return counts.reshape(cells.shape).astype(jnp.float32)


def slots(places: jax.Array, size: float, counters: int = SLOTS) -> jax.Array:
    """[..., d] -> [...]: the counter of each one's cell, on a grid of this `size`."""
    key = np.random.default_rng(int(size > FINE)).integers(counters, size=places.shape[-1] + 1) | 1
    return cell_index(jnp.asarray(places), size, key, counters)
