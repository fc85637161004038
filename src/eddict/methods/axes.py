"""A predictor for vectors that hold the agent's place somewhere: it learns which entries do."""

import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll
from eddict.methods.locator import STRIDE, Locator

LAG = 8  # steps for which an action's effect has to last
BYTE = 1 / 32  # in deviations of the observation, about
LEAP = 0.5  # a larger change, in deviations, is no movement
NEAR = 12 * BYTE
_FAINT = 0.002  # a variance below which an entry's changes are too small to matter


class Axes(Locator):
    """The code is `dim` entries of the observation, which is normalised or else in bytes.

    An entry is a place if actions move it, both ways and by small steps, and it stays moved. That
    rules out echoes of the joystick, timers, and whatever moves on its own or at random.
    """

    size: int  # of an observation
    dim: int
    others: int  # entries that may be the places of other things

    def setup(self) -> None:
        super().setup()
        self.moments = self.variable(STATS, "moments", jnp.zeros, (6, self.size))
        self.effects = self.variable(STATS, "effects", jnp.zeros, (self.size, self.num_actions))
        self.weights = self.variable(STATS, "weights", jnp.zeros, (self.size, self.dim))
        if self.others:
            self.movers = self.variable(STATS, "movers", jnp.zeros, (self.size, self.others))

    def __call__(self, frames: jax.Array) -> jax.Array:
        return _pick(frames, self.weights.value)

    def surroundings(self, frames: jax.Array, codes: jax.Array) -> jax.Array:
        """How near each of the others is to each entry of the code, and on which side."""
        own = _pick(frames, self.weights.value / (self.weights.value.sum(0) + 1e-12))
        gaps = (_pick(frames, self.movers.value)[..., None, :] - own[..., None]) / NEAR
        gaps = gaps.reshape(*frames.shape[:2], -1)
        nearness = 1 / (1 + gaps**2)
        return jnp.concatenate([2 * nearness, 4 * gaps * nearness**2], axis=-1)

    def take_in(self, unroll: Unroll, share: jax.Array) -> None:
        """Only until the survey is over. Later actions would depend on the state."""
        kept = [self.moments, self.effects, self.weights, *([self.movers] if self.others else [])]
        old = [variable.value for variable in kept]

        def merge() -> list[jax.Array]:
            new = _measure(unroll, self.num_actions)
            moments, effects = (a + share * (b - a) for a, b in zip(old, new, strict=False))
            choices = _choose(moments, effects, self.dim, self.others)
            return [moments, effects, *choices][: len(old)]

        merged = jax.lax.cond(self.is_surveying(), merge, lambda: old)
        for variable, value in zip(kept, merged, strict=True):
            variable.value = value


def _scaled(frames: jax.Array) -> jax.Array:
    return frames * BYTE - 128 * BYTE if frames.dtype == jnp.uint8 else frames


def _pick(frames: jax.Array, weights: jax.Array) -> jax.Array:
    return jnp.matmul(_scaled(frames), weights, precision="highest")


def _measure(unroll: Unroll, num_actions: int) -> tuple[jax.Array, jax.Array]:
    """Each entry's six moments, and the covariance of its lasting change with each action."""
    lag = min(LAG, unroll.steps)
    change = jnp.diff(_scaled(unroll.frames), axis=1)
    step = jnp.where(jnp.abs(change) > LEAP, 0, change)
    travelled = jnp.pad(step.cumsum(1), ((0, 0), (1, 0), (0, 0)))
    lasting = travelled[:, lag:] - travelled[:, :-lag]
    valid = unroll.valid[:, : lasting.shape[1], None]
    actions = jax.nn.one_hot(unroll.actions[:, : lasting.shape[1]], num_actions)
    actions = (actions - 1 / num_actions) * valid
    samples = (lasting**2, step**2, step, abs(step), 1.0 * (step != 0), 1.0 * (change != 0))
    effects = jnp.einsum("bti,bta->ia", lasting, actions) / valid.size
    return jnp.stack([x.mean((0, 1)) for x in samples]), effects


def _choose(
    moments: jax.Array, effects: jax.Array, dim: int, others: int
) -> tuple[jax.Array, jax.Array]:
    """[size, dim] weights that pick the best entries, each moved by other actions than the last,
    and [size, others] that pick those which move like a place, whatever moves them."""
    lasting, squared, drift, distance, steps, changes = moments
    smoothness = (steps / (changes + 1e-6)) ** 8
    persistence = lasting / (squared + 1e-9)
    balance = jnp.minimum(2.5 - 2.5 * abs(drift) / (distance + 1e-9), 1) ** 2  # 0 for a timer
    merit = smoothness * persistence * balance / (lasting + _FAINT)
    chosen = []
    for _ in range(dim):
        chosen.append(jnp.argmax(merit * jnp.sum(effects**2, axis=1)))
        direction = effects[chosen[-1]] / (jnp.linalg.norm(effects[chosen[-1]]) + 1e-12)
        effects -= jnp.outer(effects @ direction, direction)
    entries = jnp.sort(jnp.stack(chosen))
    stride = jnp.sqrt((squared[entries].sum() + 1e-9) / (steps[entries].sum() + 1e-9))
    mobility = smoothness * jnp.minimum(persistence, 30) * jnp.minimum(steps, 0.1)
    movers = jnp.sort(jax.lax.top_k(mobility, others)[1])
    size = len(merit)
    return jax.nn.one_hot(entries, size).T * STRIDE / stride, jax.nn.one_hot(movers, size).T
