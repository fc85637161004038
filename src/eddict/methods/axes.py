"""A predictor for vectors that hold the agent's place somewhere: it learns which entries do."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll

STRIDE = 0.04  # of the code in a step, when it moves; so an option can go about 1
LAG = 8  # steps for which an action's effect has to last
LEAP = 0.5  # a larger change, in deviations of the observation, is no movement
_FAINT = 0.005  # a variance below which an entry's changes are too small to matter


class Axes(nn.Module):
    """The code is `dim` entries of the observation, chosen from `survey` unrolls of random play.

    An entry is a place if actions move it, both ways and by small steps, and it stays moved. That
    rules out echoes of the joystick, timers, and whatever moves on its own or at random.
    """

    size: int  # of an observation
    num_actions: int
    dim: int
    survey: int

    def setup(self) -> None:
        self.seen = self.variable(STATS, "seen", jnp.zeros, ())
        self.moments = self.variable(STATS, "moments", jnp.zeros, (6, self.size))
        self.effects = self.variable(STATS, "effects", jnp.zeros, (self.size, self.num_actions))
        self.weights = self.variable(STATS, "weights", jnp.zeros, (self.size, self.dim))

    def __call__(self, frames: jax.Array) -> jax.Array:
        return jnp.matmul(frames, self.weights.value, precision="highest")

    def is_surveying(self) -> jax.Array:
        return self.seen.value < self.survey

    def observe(self, unroll: Unroll) -> None:
        """Takes in a batch, until the survey is over. Later actions would depend on the state."""
        if self.is_initializing():
            return
        batch = len(unroll.frames)
        old = (self.moments.value, self.effects.value, self.weights.value)
        # Early batches repeat the same few unrolls, so later ones count for more.
        share = 1 / (1 + self.seen.value / batch / 3)

        def merge() -> tuple[jax.Array, ...]:
            new = _measure(unroll, self.num_actions)
            moments, effects = (a + share * (b - a) for a, b in zip(old, new, strict=False))
            return moments, effects, _choose(moments, effects, self.dim)

        merged = jax.lax.cond(self.is_surveying(), merge, lambda: old)
        self.moments.value, self.effects.value, self.weights.value = merged
        self.seen.value += batch  # also afterwards, or its running average would never get there


def _measure(unroll: Unroll, num_actions: int) -> tuple[jax.Array, jax.Array]:
    """Each entry's six moments, and the covariance of its lasting change with each action."""
    lag = min(LAG, unroll.steps)
    change = jnp.diff(unroll.frames, axis=1)
    step = jnp.where(jnp.abs(change) > LEAP, 0, change)
    travelled = jnp.pad(step.cumsum(1), ((0, 0), (1, 0), (0, 0)))
    lasting = travelled[:, lag:] - travelled[:, :-lag]
    valid = unroll.valid[:, : lasting.shape[1], None]
    actions = jax.nn.one_hot(unroll.actions[:, : lasting.shape[1]], num_actions)
    actions = (actions - 1 / num_actions) * valid
    samples = (lasting**2, step**2, step, abs(step), 1.0 * (step != 0), 1.0 * (change != 0))
    effects = jnp.einsum("bti,bta->ia", lasting, actions) / valid.size
    return jnp.stack([x.mean((0, 1)) for x in samples]), effects


def _choose(moments: jax.Array, effects: jax.Array, dim: int) -> jax.Array:
    """[size, dim] weights that pick the best entries, each moved by other actions than the last."""
    lasting, squared, drift, distance, steps, changes = moments
    smoothness = steps / (changes + 1e-6)
    persistence = lasting / (squared + 1e-9)
    balance = jnp.minimum(2 - 2 * abs(drift) / (distance + 1e-9), 1)  # 0 for a timer
    merit = smoothness**8 * persistence * balance / (lasting + _FAINT)
    chosen = []
    for _ in range(dim):
        chosen.append(jnp.argmax(merit * jnp.sum(effects**2, axis=1)))
        direction = effects[chosen[-1]] / (jnp.linalg.norm(effects[chosen[-1]]) + 1e-12)
        effects -= jnp.outer(effects @ direction, direction)
    entries = jnp.sort(jnp.stack(chosen))
    stride = jnp.sqrt((squared[entries].sum() + 1e-9) / (steps[entries].sum() + 1e-9))
    return jax.nn.one_hot(entries, len(merit)).T * STRIDE / stride
