"""A position estimator that is a sparse, linear function of the observation.

A dense network reads an offset from whatever an option can set at will, such as a facing or the
joystick's echo, and it drowns where a few useful numbers lie among many. This map finds the
agent's position instead. Over an unroll of K steps, with weights w, it minimises

    ‖y - (f(s_K) - f(s_0))‖² + SLOWNESS Σ_t ‖f(s_t+1) - f(s_t)‖² + SPARSITY K Σ_axes (c · |w|)²

which is convex in w. The target y is EDDICT's offset or, as in an inverse model, a learned
embedding of the unroll's actions. A jump, as at a respawn or a change of room, is not movement.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS, whiten
from eddict.learning.position.estimator import JUMP, Fit
from eddict.learning.position.linear_map import TINY, LinearMap
from eddict.learning.unroll import Unroll

SLOWNESS = 5.0
SPARSITY = 10.0
OVERLAP = 80.0  # weighs the covariance of two axes' steps, so that they find different things
RANGE_COST = 0.03  # for each step in an entry's deviation
DRIFT_COST = 10.0  # of an entry that only ever counts one way
INERTIA_COST = 10.0  # of an entry that goes on as it began, whatever the option
PROBE_WEIGHT = 3.0
JUMP_DEVIATIONS = 0.3  # a smaller change of an entry is never a jump
NEAR = 12.0  # between two bytes


class SparseMap(LinearMap):
    """Its inverse model needs actions that are indices."""

    def setup(self) -> None:
        size, normal = self.spaces.frame_size, nn.initializers.normal
        super().setup()
        self.probe = self.param("probe", nn.initializers.zeros, (size, self.dim))
        self.embedding = self.param("embedding", normal(0.02), (self.spaces.num_actions, self.dim))
        # Of each entry: its variance, how often it moves, and the sizes of its steps.
        self.variance, self.moving, self.log_step = (
            self.variable(STATS, name, jnp.zeros, size)
            for name in ("variance", "moving", "log_step")
        )
        self.rise_and_fall = self.variable(STATS, "rise_and_fall", jnp.zeros, (2, size))

    def surroundings(self, frames: jax.Array) -> jax.Array:
        """Bytes share a unit, so one near the agent's own may be where something will hit it."""
        entries, shares = self._entries(frames), jax.lax.stop_gradient(self._weights) ** 4
        if self.spaces.dtype != "uint8":
            return entries[..., :0]
        own = jnp.matmul(entries, shares / (shares.sum(0) + 1e-30), precision="highest")
        gaps = (entries[..., None, :] - own[..., None]).reshape(*own.shape[:2], -1) / NEAR
        nearness = 1 / (1 + gaps**2)
        return jnp.concatenate([nearness, 2 * gaps * nearness**2], axis=-1)

    def fit(self, unroll: Unroll) -> Fit:
        entries, weights = self._entries(unroll.frames), self._weights
        changes, jumps = self._observe(entries)
        steps = self._steps(changes)
        # An entry that jumps earns nothing in that unroll, or a missile would pass for a position.
        travel = self._per_step(jnp.where(jumps.any(1), 0, changes.sum(1)).T).T
        first = (entries[:, 0] - self.mean.value) @ self._per_step(weights)
        embedded = jnp.sum(self.embedding[unroll.actions], axis=1, where=unroll.valid[..., None])
        targets = whiten(embedded) / (self.dim + 2) ** 0.5  # an offset's variance

        inverse_loss = jnp.sum((targets - travel @ weights) ** 2, axis=-1).mean()
        costs = self._costs() + INERTIA_COST * _inertia(changes) ** 4
        inverse_loss += PROBE_WEIGHT * self._probe_loss(travel, targets, costs, unroll.steps)

        products = jnp.einsum("bti,btj->ij", steps, steps) / len(steps)
        sparsity = unroll.steps * jnp.sum((costs @ abs(weights)) ** 2)
        # Only a high correlation counts. A chance one would cost a faint axis all that it earns.
        squared = products**2 / (jnp.outer(products.diagonal(), products.diagonal()) + 1e-30)
        overlap = jnp.triu(abs(products) * jax.lax.stop_gradient(squared), 1).sum()
        penalty = SLOWNESS * products.trace() + SPARSITY * sparsity + OVERLAP * overlap
        return Fit(first, first + travel @ weights, inverse_loss, penalty)

    def _probe_loss(
        self, travel: jax.Array, targets: jax.Array, costs: jax.Array, steps: int
    ) -> jax.Array:
        """The map's loss, less a constant, summed over maps of one entry each.

        It turns the embedding towards the actions' largest effects. Otherwise that would settle
        on the first entries that the map happened to take.
        """
        probe = 0.1 * self.probe
        curvature = jnp.mean(travel**2, 0) + steps * (SLOWNESS + SPARSITY * costs**2)
        return jnp.sum(curvature @ probe**2) - 2 * jnp.sum(travel @ probe * targets, 1).mean()

    @property
    def _usual_step(self) -> jax.Array:
        """[entries]: the geometric mean of the changes that are not 0."""
        moving = self.moving.value
        return jnp.where(moving > 0, jnp.exp(self.log_step.value / (moving + TINY)), 0)

    def _costs(self) -> jax.Array:
        """[entries]: c, which is high for what does not move as a position does.

        A clock ranges far by rare steps, a counter goes one way, and a flag crosses its whole
        range in one step.
        """
        deviation = jnp.sqrt(self.variance.value)
        steps_in_range = self._per_step(deviation[:, None])[:, 0]
        step_share = jnp.minimum(self._usual_step / (deviation + TINY), 100)
        rise, fall = self.rise_and_fall.value
        drift = (rise - fall) / (rise + fall + TINY)
        return 1 + RANGE_COST * steps_in_range + DRIFT_COST * drift**8 + step_share

    def _observe(self, entries: jax.Array) -> tuple[jax.Array, jax.Array]:
        """[B, T + 1, entries] -> the [B, T, entries] changes without jumps, and where those are."""
        changes = jnp.diff(entries, axis=1)
        sizes = abs(changes)
        self._begin(entries)
        self._track(self.variance, jnp.mean((entries[:, -1] - self.mean.value) ** 2, 0))
        self._track(self.moving, jnp.mean(sizes > 0, (0, 1)))
        self._track(self.log_step, jnp.log(jnp.where(sizes > 0, sizes, 1)).mean((0, 1)))
        usual, deviation = self._usual_step, jnp.sqrt(self.variance.value)
        jumps = sizes > jnp.maximum(JUMP * usual, JUMP_DEVIATIONS * deviation)
        changes = jnp.where(jumps, 0, changes)
        self._track(self.step_variance, jnp.mean(changes**2, (0, 1)) + 1e-3 * usual**2)
        self._track(self.rise_and_fall, nn.relu(jnp.stack([changes, -changes])).mean((1, 2)))
        return changes, jumps


def _inertia(changes: jax.Array) -> jax.Array:
    """[B, T, entries] changes -> [entries]: the cosine of an unroll's first steps with the rest.

    A policy that dodges an enemy on patrol acts by where that is going, so the inverse model
    would take the enemy for the agent.
    """
    early, late = changes[:, :2].sum(1), changes[:, 2:].sum(1)
    norms = jnp.linalg.norm(early, axis=0) * jnp.linalg.norm(late, axis=0)
    return jnp.sum(early * late, axis=0) / (norms + TINY)
