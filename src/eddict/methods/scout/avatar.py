"""A predictor for screens: it learns which small patterns belong to the thing that actions move."""

from typing import ClassVar

import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.normaliser import STATS
from eddict.learning.position.pixels import (
    CLOSE,
    PACE,
    PATTERNS,
    flow,
    look_up,
    patterns,
    view_from,
)
from eddict.learning.unroll import Unroll
from eddict.methods.scout.estimator import STRIDE, CountingEstimator

BODY = np.array([10, 8])  # rows and columns of pixels that count as the avatar
_FIRST_STAGE = 0.6  # of the warm-up


class Avatar(CountingEstimator):
    """The code is the column and row at which the screen's patterns score highest.

    At first a pattern scores by how well its motion follows the actions in random play. That finds
    the avatar most of the time. From then on it scores by how seldom it appears anywhere else.
    """

    stack: int
    tremor: ClassVar[float] = 0.75 * STRIDE  # an animation shifts the middle of a sprite

    def setup(self) -> None:
        super().setup()
        self.pushes = self.variable(STATS, "pushes", jnp.zeros, (self.num_actions, 2))
        # For each pattern, in a screen: how often it shows, is on the avatar, and obeys.
        self.tallies = self.variable(STATS, "tallies", jnp.zeros, (3, PATTERNS))
        self.scores = self.variable(STATS, "scores", jnp.zeros, PATTERNS)

    def __call__(self, frames: jax.Array) -> jax.Array:
        screens = jax.lax.collapse(frames[:, self.stack - 1 :].max(-1), 0, 2)
        place = _find(screens, self.scores.value) - np.array(frames.shape[2:4]) / 2
        return place[:, ::-1].reshape(len(frames), -1, 2) * (STRIDE / PACE)

    def surroundings(self, frames: jax.Array, codes: jax.Array) -> jax.Array:
        return view_from(frames, codes / STRIDE)

    def take_in(self, unroll: Unroll, share: jax.Array) -> None:
        """Goes on after the warm-up, since new rooms have new patterns."""
        screens = unroll.frames[:, self.stack - 1 :].max(-1)
        t = self.seen.value.astype(jnp.int32) // len(screens) % unroll.steps
        is_early = self.seen.value < _FIRST_STAGE * self.warm_up
        pushes, tallies = self.pushes.value, self.tallies.value

        def watch_motion() -> tuple[jax.Array, jax.Array]:
            ts = (t + np.arange(4) * unroll.steps // 4) % unroll.steps
            before, after = (jax.lax.collapse(screens[:, i], 0, 2) for i in (ts, ts + 1))
            taken = jax.nn.one_hot(unroll.actions[:, ts].ravel(), self.num_actions)
            taken -= 1 / self.num_actions
            ways = flow(before, after)
            push = taken @ pushes / (pushes.std(0) + 1e-9)
            obedience = jnp.einsum("nrca,na->nrc", ways[:, :-1, :-1], push)
            return taken.T @ ways.sum((1, 2)) / len(ways), _tally(before, obedience)

        pushed, obeying = jax.lax.cond(is_early, watch_motion, lambda: (pushes, tallies[2]))
        corner = _find(screens[:, t], self.scores.value) - (BODY - 1) / 2
        body = _crop(screens[:, t], corner, *BODY + 1)
        tallies += share * (jnp.stack([_tally(screens[:, t]), _tally(body), obeying]) - tallies)
        shown, worn, obeying = self.tallies.value = tallies
        self.pushes.value += share * (pushed - pushes)
        # The constants mistrust patterns that have hardly been seen.
        early, late = obeying / (shown + 0.02), (worn / (shown + 7e-4)) ** 2
        self.scores.value = jnp.where(is_early, early, late)


def _tally(screens: jax.Array, weights: jax.Array | float = 1.0) -> jax.Array:
    return jnp.zeros(PATTERNS).at[patterns(screens)].add(weights / len(screens))


def _find(screens: jax.Array, scores: jax.Array) -> jax.Array:
    """[N, 2] rows and columns: the best 8x8 patch, found coarsely, then its scores' centroid."""
    heat = look_up(scores, patterns(screens, stride=2))
    heat = heat[:, :-1:2] + heat[:, 1::2]
    heat = heat[:, :, :-1:2] + heat[:, :, 1::2]
    heat = heat[:, 1:] + heat[:, :-1]
    heat = heat[:, :, 1:] + heat[:, :, :-1]
    # Two plain reductions take a CPU a fraction of the time of `argmax`.
    cells = np.arange(heat[0].size).reshape(heat.shape[1:])
    best = jnp.where(heat == heat.max((1, 2), keepdims=True), cells, 0).max((1, 2))
    best = jnp.stack(jnp.divmod(best, heat.shape[2]), axis=1)
    corner = jnp.clip(4 * best - 2, 0, np.array(screens.shape[1:]) - CLOSE - 1)
    close = patterns(_crop(screens, corner, CLOSE + 1, CLOSE + 1))
    mass = jnp.maximum(look_up(scores, close), 1e-12)
    moments = [(mass.sum(axis) * np.arange(CLOSE)).sum(1) for axis in (2, 1)]
    return corner + 0.5 + jnp.stack(moments, axis=1) / mass.sum((1, 2))[:, None]


def _crop(screens: jax.Array, corners: jax.Array, rows: int, columns: int) -> jax.Array:
    """A window that would cross an edge is moved inside."""

    def crop(screen: jax.Array, corner: jax.Array) -> jax.Array:
        return jax.lax.dynamic_slice(screen, corner, (rows, columns), allow_negative_indices=False)

    return jax.vmap(crop)(screens, jnp.round(corners).astype(jnp.int32))
