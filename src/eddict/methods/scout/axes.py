"""A predictor for vectors that hold the agent's place somewhere: it learns which entries do."""

import jax
import jax.numpy as jnp

from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll
from eddict.methods.scout.estimator import STRIDE, CountingEstimator

LAG = 8  # steps for which an action's effect has to last
BYTE = 1 / 32  # in deviations of the observation, about
LEAP = 0.5  # a larger change, in deviations, is no movement
NEAR = 12 * BYTE
_FAINT = 0.002  # a variance below which an entry's changes are too small to matter

Tallies = dict[str, jax.Array]


class Axes(CountingEstimator):
    """The code is `dim` entries of the observation, which is normalised or else in bytes.

    An entry is a place if actions move it, both ways and by small steps, and it stays moved. That
    rules out echoes of the joystick, timers, and whatever moves on its own or at random.
    """

    size: int  # of an observation
    dim: int
    others: int  # entries that may be the places of other things
    in_bytes: bool = False  # even where they come as floats, for a gradient

    def setup(self) -> None:
        super().setup()
        by_action = (self.size, self.num_actions)
        shapes = {"moments": (6, self.size), "effects": by_action, "weights": (self.size, self.dim)}
        if self.others:
            shapes |= {"leaps": by_action, "movers": (self.size, self.others)}
        for name, shape in shapes.items():
            self.variable(STATS, name, jnp.zeros, shape)

    def __call__(self, frames: jax.Array) -> jax.Array:
        weights = self.variables[STATS]["weights"]
        return _pick(_from_bytes(frames) if self.in_bytes else frames, weights)

    def surroundings(self, frames: jax.Array, codes: jax.Array) -> jax.Array:
        """How near each of the others is to each entry of the code, and on which side."""
        weights, movers = (self.variables[STATS][name] for name in ("weights", "movers"))
        own = codes / (weights.sum(0) + 1e-12)
        gaps = (_pick(frames, movers)[..., None, :] - own[..., None]) / NEAR
        gaps = gaps.reshape(*frames.shape[:2], -1)
        nearness = 1 / (1 + gaps**2)
        return jnp.concatenate([2 * nearness, 4 * gaps * nearness**2], axis=-1)

    def take_in(self, unroll: Unroll, share: jax.Array) -> None:
        """Only until the warm-up is over. Later actions would depend on the state."""
        old = dict(self.variables[STATS])

        def merge() -> Tallies:
            batch = _measure(unroll, self.num_actions)
            new = old | {
                name: old[name] + share * (batch[name] - old[name]) for name in old.keys() & batch
            }
            new |= _choose(new, self.dim, self.others)
            return {name: new[name] for name in old}

        for name, value in jax.lax.cond(self.is_warming_up(), merge, lambda: old).items():
            self.put_variable(STATS, name, value)


def _scaled(frames: jax.Array) -> jax.Array:
    return _from_bytes(frames) if frames.dtype == jnp.uint8 else frames


def _from_bytes(frames: jax.Array) -> jax.Array:
    return frames * BYTE - 128 * BYTE


def _pick(frames: jax.Array, weights: jax.Array) -> jax.Array:
    return jnp.matmul(_scaled(frames), weights, precision="highest")


def _measure(unroll: Unroll, num_actions: int) -> Tallies:
    """Each entry's six moments, and how its lasting change and its leaps vary with each action."""
    lag = min(LAG, unroll.steps)
    change = jnp.diff(_scaled(unroll.frames), axis=1)
    step = jnp.where(jnp.abs(change) > LEAP, 0, change)
    travelled = jnp.pad(step.cumsum(1), ((0, 0), (1, 0), (0, 0)))
    lasting = travelled[:, lag:] - travelled[:, :-lag]
    actions = (jax.nn.one_hot(unroll.actions, num_actions) - 1 / num_actions) * unroll.valid[
        ..., None
    ]

    def by_action(x: jax.Array) -> jax.Array:
        return jnp.einsum("bti,bta->ia", x, actions[:, : x.shape[1]]) / x[..., 0].size

    samples = (lasting**2, step**2, step, abs(step), 1.0 * (step != 0), 1.0 * (change != 0))
    return {
        "moments": jnp.stack([x.mean((0, 1)) for x in samples]),
        "effects": by_action(lasting),
        "leaps": by_action(1.0 * (step != change)),
    }


def _choose(tallies: Tallies, dim: int, others: int) -> Tallies:
    """The `weights` pick the best entries, each moved by other actions than the last.

    The `movers` pick those that move as a place does, whatever moves them.
    """
    lasting, squared, drift, distance, steps, changes = tallies["moments"]
    effects = tallies["effects"]
    smoothness = (steps / (changes + 1e-6)) ** 8
    persistence = lasting / (squared + 1e-9)
    balance = jnp.minimum(2.5 - 2.5 * abs(drift) / (distance + 1e-9), 1) ** 2  # 0 for a timer
    merit = smoothness * persistence * balance / (lasting + _FAINT)
    if "leaps" in tallies:  # a missile goes where the joystick says too, but leaps when fired
        commanded = jnp.sqrt(effects.shape[1] * jnp.sum(tallies["leaps"] ** 2, axis=1))
        merit *= jnp.exp(-15 * commanded / (changes + 1e-6))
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
    return {
        "weights": jax.nn.one_hot(entries, size).T * STRIDE / stride,
        "movers": jax.nn.one_hot(movers, size).T,
    }
