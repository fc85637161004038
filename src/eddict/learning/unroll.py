"""The unit of experience, and every mask that an episode boundary calls for."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

Array = Any  # NumPy on the host, JAX inside compiled code


class Feedback(NamedTuple):
    """What the environment's own task says about each step."""

    reward: Array  # float [B, T]
    terminated: Array  # bool [B, T]: the episode ended by its own rules, not by a time limit


class Unroll(NamedTuple):
    """T steps of B environments. A row never holds more than one episode.

    When an episode ends early, the rest of its row repeats the final frame and is not `valid`;
    the next episode starts in the next unroll. So no frame stack, return or option spans a reset.
    """

    frames: Array  # [B, T + stack, ...]: observation t is frames[:, t : t + stack]
    actions: Array  # int [B, T], or float [B, T, action_size]
    valid: Array  # bool [B, T]
    record: Any  # arrays [B, T, ...] that the method kept while acting
    feedback: Feedback | None  # None unless the method `reads_reward`
    # bool [B]: an explorer chose the skill, not the method's prior. Such a skill can be guessed
    # from the first state, so a predictor should not train on it.
    steered: Array = False
    first: Array = False  # bool [B]: the row begins an episode
    allowed: Array | None = None  # bool [B, T + 1, actions], if the environment masks its actions

    @property
    def steps(self) -> int:
        return int(self.actions.shape[1])

    @property
    def last(self) -> jax.Array:
        """bool [B, T]: the last valid step of each row."""
        return jnp.arange(1, self.steps + 1) == self.valid.sum(1, keepdims=True)

    def at_end(self, values: Array) -> Array:
        """[B, T + 1, ...] values of each observation -> [B, ...] at the last that was reached."""
        return values[np.arange(len(values)), self.valid.sum(1)]

    def taken(self, values: jax.Array) -> jax.Array:
        """[B, T + 1, actions] values of each observation -> [B, T] for the actions taken."""
        return (values[:, :-1] * jax.nn.one_hot(self.actions, values.shape[-1])).sum(-1)

    def mean(self, values: jax.Array) -> jax.Array:
        """[B, T] values of each step -> their mean over valid steps."""
        return jnp.mean(values, where=self.valid)

    def total(self, values: jax.Array) -> jax.Array:
        """[B, T] values of each step -> their sum over valid steps, averaged over the batch."""
        return jnp.where(self.valid, values, 0).sum(1).mean()
