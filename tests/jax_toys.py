"""A user's pure-JAX environment, with all that makes a state awkward to scan over and to save."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class State:
    place: jax.Array  # whole numbers at a reset, and floats after a step
    key: jax.Array


class Field:
    """A point is pushed over open ground, until it is 30 from the start. A die is thrown too."""

    observation_space = spaces.Dict(
        place=spaces.Box(-40, 40, (2,)), die=spaces.Discrete(6, start=1)
    )
    action_space = spaces.Box(np.float32([-1, 0]), np.float32([1, 4]))
    max_episode_steps = 50

    def reset(self, key, n):
        return State(jnp.zeros((n, 2), int), jax.random.split(key, n))

    def step(self, key, state, actions):
        place = state.place + jnp.column_stack([actions[:, 0], actions[:, 1] / 2 - 1])
        is_out = jnp.abs(place).max(1) > 30
        keys = jax.vmap(jax.random.fold_in, (0, None))(state.key, 1)
        return State(place, keys), place[:, 0], is_out, jnp.zeros_like(is_out)

    def observe(self, state):
        die = jax.vmap(lambda key: jax.random.randint(key, (), 1, 7))(state.key)
        return {"place": state.place, "die": die}
