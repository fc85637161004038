"""What each action will do to the code, and whether it risks the agent's control over it.

No game tells us that a life is lost. But for a while after a death no action moves the code, and
that can be learned. `control` is the value of a task that pays for every step outside such a state.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from eddict.learning.parts import Head, NetworkSettings
from eddict.learning.returns import q_lambda_returns
from eddict.learning.unroll import Unroll
from eddict.methods.axes import STRIDE

WINDOW = 4  # steps within which the code has to move; the top of a jump is not helpless
DISCOUNT = 0.97
TRACE_DECAY = 0.7
THAW = 0.7  # what each helpless step leaves of the future, so that a death costs nearly all of it
NOISE = 0.03  # a risk below this is mostly the network's error


class Outlook(NamedTuple):
    """For each of A actions."""

    control: jax.Array  # [..., A]: the logit of the value
    mobility: jax.Array  # [..., A]: the logit that the code moves within `WINDOW` steps
    move: jax.Array  # [..., A, d]: of the code in the next step

    @property
    def helpless(self) -> jax.Array:
        """[...], from 0 to 1: no action will move the code."""
        return jnp.clip((0.6 - jax.nn.sigmoid(self.mobility.max(-1))) / 0.4, 0, 1)

    @property
    def risk(self) -> jax.Array:
        """[..., A]: the control that each action gives up, compared with the safest."""
        value = jax.nn.sigmoid(self.control)
        loss = value.max(-1, keepdims=True) - value
        return loss**2 / (loss + NOISE)

    def loss(self, unroll: Unroll, moves: jax.Array) -> jax.Array:
        """For an outlook of [B, T + 1] states, whose code made these [B, T, d] moves."""
        helpless, value = self.helpless[:, 1:], jax.nn.sigmoid(self.control[:, 1:])
        returns = q_lambda_returns(
            r_t=(1 - DISCOUNT) * (1 - helpless),
            discount_t=DISCOUNT * (1 - (1 - THAW) * helpless),
            q_t=value,
            lambda_t=TRACE_DECAY * ~unroll.last,
        )
        surprise = optax.sigmoid_binary_cross_entropy
        control = surprise(unroll.taken(self.control), jax.lax.stop_gradient(returns))

        ahead = ((0, 0), (0, WINDOW - 1))
        moved = jnp.pad(jnp.any(moves != 0, axis=-1), ahead)
        soon = jnp.stack([moved[:, i : i + unroll.steps] for i in range(WINDOW)]).any(0)
        is_known = jnp.pad(unroll.valid, ahead)[:, WINDOW - 1 :]
        mobility = is_known * surprise(unroll.taken(self.mobility), soon)

        expected = jax.vmap(unroll.taken, -1, -1)(self.move)
        move = optax.huber_loss(expected / STRIDE, moves / STRIDE).sum(-1)
        return unroll.total(control + 0.5 * mobility + 0.2 * move)


class Foresight(nn.Module):
    settings: NetworkSettings
    num_actions: int
    dim: int

    @nn.compact
    def __call__(self, features: jax.Array) -> Outlook:
        shape = (1 + self.num_actions, 2 + self.dim)
        out = Head(self.settings, shape[0] * shape[1], layer_norm=True)(features)
        out = out.reshape(*features.shape[:-1], *shape)
        out = out[..., :1, :] + out[..., 1:, :]  # what all actions share is learned from each
        return Outlook(out[..., 0], out[..., 1], STRIDE * out[..., 2:])
