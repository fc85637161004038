"""A predictor for screens: it learns which small patterns belong to the thing that actions move."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll
from eddict.methods.locator import STRIDE, Locator

PATTERNS = 16**4  # of 2x2 pixels, in 16 shades
PACE = 2.0  # pixels in a usual step
BODY = np.array([10, 8])  # rows and columns of pixels that count as the avatar
CLOSE, WIDE = 12, 28  # sides of the windows that hold it, and its surroundings
_FIRST_STAGE = 0.6  # of the survey
_VISIBLE = 8  # a smaller change of shade is none


class Avatar(Locator):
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

    @nn.nowrap
    def _screens(self, frames: jax.Array, back: int = 0) -> jax.Array:
        """[B * S, H, W]: the newest screen of each observation, or the one `back` before it."""
        count = frames.shape[1] - self.stack + 1
        screens = frames[:, max(self.stack - 1 - back, 0) :][:, :count].max(-1)
        return screens.reshape(-1, *screens.shape[2:])

    def __call__(self, frames: jax.Array) -> jax.Array:
        place = _find(self._screens(frames), self.scores.value) - np.array(frames.shape[2:4]) / 2
        return place[:, ::-1].reshape(len(frames), -1, 2) * (STRIDE / PACE)

    def surroundings(self, frames: jax.Array, codes: jax.Array) -> jax.Array:
        """The pixels around the avatar, and how they have just changed."""
        place = codes.reshape(-1, 2)[:, ::-1] * (PACE / STRIDE) + np.array(frames.shape[2:4]) / 2
        margins = ((0, 0), (WIDE // 2, WIDE // 2), (WIDE // 2, WIDE // 2))
        now, before = (
            _crop(jnp.pad(self._screens(frames, back), margins), place, WIDE, WIDE) / 64 - 1
            for back in (0, 1)
        )
        close = slice((WIDE - CLOSE) // 2, (WIDE + CLOSE) // 2)
        views = _pool(now) / 4, _pool(now - before) / 2, now[:, close, close]
        return jnp.concatenate([view.reshape(*codes.shape[:2], -1) for view in views], axis=-1)

    def take_in(self, unroll: Unroll, share: jax.Array) -> None:
        """Goes on after the survey, since new rooms have new patterns."""
        screens = unroll.frames[:, self.stack - 1 :].max(-1)
        t = self.seen.value.astype(jnp.int32) // len(screens) % unroll.steps
        is_early = self.seen.value < _FIRST_STAGE * self.survey
        pushes, tallies = self.pushes.value, self.tallies.value

        def watch_motion() -> tuple[jax.Array, jax.Array]:
            ts = (t + np.arange(4) * unroll.steps // 4) % unroll.steps
            before, after = (jax.lax.collapse(screens[:, i], 0, 2) for i in (ts, ts + 1))
            taken = jax.nn.one_hot(unroll.actions[:, ts].ravel(), self.num_actions)
            taken -= 1 / self.num_actions
            flow = _flow(before, after)
            push = taken @ pushes / (pushes.std(0) + 1e-9)
            obedience = jnp.einsum("nrca,na->nrc", flow[:, :-1, :-1], push)
            return taken.T @ flow.sum((1, 2)) / len(flow), _tally(before, obedience)

        pushed, obeying = jax.lax.cond(is_early, watch_motion, lambda: (pushes, tallies[2]))
        corner = _find(screens[:, t], self.scores.value) - (BODY - 1) / 2
        body = _crop(screens[:, t], corner, *BODY + 1)
        tallies += share * (jnp.stack([_tally(screens[:, t]), _tally(body), obeying]) - tallies)
        shown, worn, obeying = self.tallies.value = tallies
        self.pushes.value += share * (pushed - pushes)
        # The constants mistrust patterns that have hardly been seen.
        early, late = obeying / (shown + 0.02), (worn / (shown + 7e-4)) ** 2
        self.scores.value = jnp.where(is_early, early, late)


def _patterns(screens: jax.Array, stride: int = 1) -> jax.Array:
    """[N, H, W] bytes -> the number of the pattern whose top left is each `stride`th pixel."""
    sides = slice(None, -1, stride), slice(1, None, stride)
    a, b, c, d = (screens[:, i, j].astype(jnp.int32) >> 4 for i in sides for j in sides)
    return a | b << 4 | c << 8 | d << 12


def _tally(screens: jax.Array, weights: jax.Array | float = 1.0) -> jax.Array:
    return jnp.zeros(PATTERNS).at[_patterns(screens)].add(weights / len(screens))


def _find(screens: jax.Array, scores: jax.Array) -> jax.Array:
    """[N, 2] rows and columns: the best 8x8 patch, found coarsely, then its scores' centroid."""

    def look_up(patterns: jax.Array) -> jax.Array:
        return scores.at[patterns].get(mode="promise_in_bounds")

    heat = _pool(look_up(_patterns(screens, stride=2)))
    heat = heat[:, 1:] + heat[:, :-1]
    heat = heat[:, :, 1:] + heat[:, :, :-1]
    best = jnp.stack(jnp.divmod(heat.reshape(len(heat), -1).argmax(1), heat.shape[2]), axis=1)
    corner = jnp.clip(4 * best - 2, 0, np.array(screens.shape[1:]) - CLOSE - 1)
    mass = jnp.maximum(look_up(_patterns(_crop(screens, corner, CLOSE + 1, CLOSE + 1))), 1e-12)
    moments = [(mass.sum(axis) * np.arange(CLOSE)).sum(1) for axis in (2, 1)]
    return corner + 0.5 + jnp.stack(moments, axis=1) / mass.sum((1, 2))[:, None]


def _flow(before: jax.Array, after: jax.Array) -> jax.Array:
    """[N, H, W, 2]: -1, 0 or 1 along each axis, for where a changed pixel's shade has gone."""
    after = after.astype(jnp.int16)

    def mismatch(axis: int, sign: int) -> jax.Array:
        return jnp.stack([abs(jnp.roll(after, sign * k, axis) - before) for k in (1, 2, 3)]).min(0)

    flow = jnp.stack([jnp.sign(mismatch(axis, 1) - mismatch(axis, -1)) for axis in (1, 2)], axis=-1)
    return jnp.where(abs(after - before)[..., None] > _VISIBLE, flow, 0.0)


def _crop(screens: jax.Array, corners: jax.Array, rows: int, columns: int) -> jax.Array:
    """A window that would cross an edge is moved inside."""

    def crop(screen: jax.Array, corner: jax.Array) -> jax.Array:
        return jax.lax.dynamic_slice(screen, corner, (rows, columns), allow_negative_indices=False)

    return jax.vmap(crop)(screens, jnp.round(corners).astype(jnp.int32))


def _pool(x: jax.Array) -> jax.Array:
    """[N, H, W] -> the sums of its 2x2 blocks."""
    x = x[:, :-1:2] + x[:, 1::2]
    return x[:, :, :-1:2] + x[:, :, 1::2]
