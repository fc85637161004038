"""The value of keeping control, which any reward-free method can weigh against its own Q.

No game tells the agent that a life is lost. But for a while after a death no action moves its
position, and that can be learned. With u(s) the chance of being in such an uncontrollable state,

    C(s, a) = (1 - γ) (1 - u(s')) + γ (1 - (1 - RECOVERY) u(s')) max_a' C(s', a')
"""

import itertools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from eddict.envs.spec import Spaces
from eddict.learning.normaliser import STATS
from eddict.learning.parts import Head, NetworkSettings
from eddict.learning.position.estimator import PositionEstimator, without_jumps
from eddict.learning.returns import q_lambda_returns
from eddict.learning.unroll import Unroll

DISCOUNT = 0.98
TRACE_DECAY = 0.7
RECOVERY = 0.7  # what an uncontrollable step leaves of the future; a death costs nearly all of it
WINDOW = 4  # steps within which the position has to move, so that the top of a jump is no death
NOISE = 0.03  # a risk below this is mostly the network's error
FREQUENCIES = np.geomspace(0.06, 0.8, 32, dtype=np.float32)  # radians in a usual step

_cross_entropy = optax.sigmoid_binary_cross_entropy


class Prediction(NamedTuple):
    """For each of A actions. Moves are in usual steps."""

    control: jax.Array  # [..., A]: the logit of C
    mobility: jax.Array  # [..., A]: the logit that the position moves within `WINDOW` steps
    move: jax.Array  # [..., A, d]: of the position in the next step

    @property
    def uncontrollable(self) -> jax.Array:
        """[...], from 0 to 1: no action will move the position."""
        return jnp.clip((0.6 - jax.nn.sigmoid(self.mobility.max(-1))) / 0.4, 0, 1)

    @property
    def value(self) -> jax.Array:
        """[...]: C of the safest action."""
        return jax.nn.sigmoid(self.control.max(-1))

    @property
    def risk(self) -> jax.Array:
        """[..., A]: the control that each action gives up, compared with the safest."""
        loss = self.value[..., None] - jax.nn.sigmoid(self.control)
        return loss**2 / (loss + NOISE)

    def control_loss(self, unroll: Unroll, worth: jax.Array | float, discount: float) -> jax.Array:
        """Control in the state that each step leads to has this [B, T] `worth`."""
        lost = self.uncontrollable[:, 1:]
        returns = q_lambda_returns(
            r_t=(1 - discount) * (1 - lost) * worth,
            discount_t=discount * (1 - (1 - RECOVERY) * lost),
            q_t=jax.nn.sigmoid(self.control[:, 1:]),
            lambda_t=TRACE_DECAY * ~unroll.last,
        )
        errors = _cross_entropy(unroll.taken(self.control), jax.lax.stop_gradient(returns))
        return unroll.total(errors)

    def motion_loss(self, unroll: Unroll, moves: jax.Array, tremor: float) -> jax.Array:
        """The position made these [B, T, d] moves. Straying by no more than `tremor` is not one."""
        ahead = ((0, 0), (0, WINDOW - 1))
        padded = jnp.pad(moves, (*ahead, (0, 0)))
        ways = itertools.accumulate(padded[:, i : i + unroll.steps] for i in range(WINDOW))
        soon = jnp.stack([jnp.sum(way**2, axis=-1) > tremor**2 for way in ways]).any(0)
        is_known = jnp.pad(unroll.valid, ahead)[:, WINDOW - 1 :]
        mobility = is_known * _cross_entropy(unroll.taken(self.mobility), soon)

        expected = jax.vmap(unroll.taken, -1, -1)(self.move)
        return unroll.total(0.5 * mobility + 0.2 * optax.huber_loss(expected, moves).sum(-1))


def forecast(outputs: jax.Array, dim: int) -> Prediction:
    """From a head's [..., (1 + A) (2 + d)] outputs. What all actions share is learned from each."""
    rows = outputs.reshape(*outputs.shape[:-1], -1, 2 + dim)
    rows = rows[..., :1, :] + rows[..., 1:, :]
    return Prediction(rows[..., 0], rows[..., 1], rows[..., 2:])


def wave_frequencies(key: jax.Array, dim: int) -> jax.Array:
    """[d, waves]: for random Fourier features of a position in usual steps."""
    return jax.random.normal(key, (dim, len(FREQUENCIES))) * FREQUENCIES


class Control(nn.Module):
    """The head that learns an `Prediction`, and the features that it shares with Q."""

    settings: NetworkSettings
    spaces: Spaces
    dim: int  # of the position

    def setup(self) -> None:
        s = self.settings
        self.waves = self.variable(
            STATS, "waves", lambda: wave_frequencies(self.make_rng(), self.dim)
        )
        self.dense = nn.Dense(s.width, dtype=s.dtype)
        self.norm = nn.LayerNorm(dtype=s.dtype)
        self.head = Head(s, (1 + self.spaces.num_actions) * (2 + self.dim), layer_norm=True)

    def sense(self, position: PositionEstimator, frames: jax.Array) -> jax.Array:
        """[B, S, width]: the agent's surroundings, and waves that tell one ledge from the next."""
        phases = jnp.matmul(position(frames), self.waves.value, precision="highest")
        sensed = [jnp.sin(phases), jnp.cos(phases), position.surroundings(frames)]
        return nn.relu(self.norm(self.dense(jnp.concatenate(sensed, axis=-1))))

    def __call__(self, features: jax.Array) -> Prediction:
        return forecast(self.head(features), self.dim)

    def loss(
        self, position: PositionEstimator, prediction: Prediction, unroll: Unroll
    ) -> jax.Array:
        """For the prediction of the unroll's states."""
        moves = without_jumps(jnp.diff(position(unroll.frames), axis=1))
        motion_loss = prediction.motion_loss(unroll, moves, position.tremor)
        return prediction.control_loss(unroll, 1.0, DISCOUNT) + motion_loss
