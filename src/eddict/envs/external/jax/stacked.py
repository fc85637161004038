"""`--frame-stack` for a pure-JAX environment."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from eddict.envs.external import stacking
from eddict.envs.external.jax.checked import Checked


class Stacked:
    """A `JaxEnv` whose state is the inner one's, and the stack."""

    def __init__(self, inner: Checked, size: int) -> None:
        self._inner, space = inner, inner.env.observation_space
        self.observation_space = stacking.stacked_space(space, size)
        self.action_space = inner.env.action_space
        self._first = jax.vmap(functools.partial(stacking.first_stack, space, size=size, xp=jnp))
        self._push = jax.vmap(functools.partial(stacking.push, space, xp=jnp))

    def reset(self, key: jax.Array, n: int) -> Any:
        own = self._inner.reset(key, n)
        return own, self._first(self._inner.observe(own))

    def step(self, key: jax.Array, state: Any, actions: Any) -> tuple[Any, Any, Any, Any]:
        own, reward, terminated, truncated = self._inner.step(key, state[0], actions)
        return (own, self._push(state[1], self._inner.observe(own))), reward, terminated, truncated

    def observe(self, state: Any) -> Any:
        return state[1]

    def info(self, state: Any) -> dict[str, Any]:
        return self._inner.info(state[0])
