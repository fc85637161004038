"""A position estimator for bodies: the linear function of the observation that travels farthest.

A torque sets a joint's angle at once, but moves the body only through a gait. So an inverse model
finds the pose, and so does a predictor that starts from nothing. This map starts from the slowest
features instead (Wiskott and Sejnowski, 2002). With m = f(s_K) - f(s_0) and weights w, it minimises

    ‖y - m‖² + SLOWNESS Σ_t ‖f(s_t+1) - f(s_t)‖² + SPARSITY K Σ_axes (c · |w|)²

The target y is EDDICT's offset, or m under the weights w / c, whitened and held fixed. The second
is a power iteration towards the features whose steps add up the most. A heading's do too, but it
has little room, so c is high for an entry that crosses its range in few steps.
"""

import jax
import jax.numpy as jnp

from eddict.learning.normaliser import whiten
from eddict.learning.position.estimator import Fit
from eddict.learning.position.linear_map import TINY, LinearMap
from eddict.learning.unroll import Unroll

SLOWNESS = 10.0
SPARSITY = 0.5
NARROW = 60.0  # an entry whose deviation is this many of its steps costs twice as much


class SlowMap(LinearMap):
    """It needs no actions."""

    def fit(self, unroll: Unroll) -> Fit:
        entries, weights = self._entries(unroll.frames), self._weights
        changes = jnp.diff(entries, axis=1)
        self._begin(entries)
        self._track(self.step_variance, jnp.mean(changes**2, (0, 1)))
        steps = self._steps(changes)
        first, moved = (entries[:, 0] - self.mean.value) @ self._per_step(weights), steps.sum(1)
        costs = 1 + NARROW / (1 + self._per_step(entries[:, -1].std(0)[:, None]))
        costs /= costs.min()
        own = jax.lax.stop_gradient(changes.sum(1) @ self._per_step(weights / costs))
        own /= own.std(0) + TINY
        targets = whiten(own) / (self.dim + 2) ** 0.5  # an offset's variance
        slowness = jnp.sum(steps**2, axis=(1, 2)).mean()
        sparsity = unroll.steps * jnp.sum(abs(costs * weights).sum(0) ** 2)
        loss = jnp.sum((targets - moved) ** 2, axis=-1).mean()
        return Fit(first, first + moved, loss, SLOWNESS * slowness + SPARSITY * sparsity)
