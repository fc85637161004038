"""Users' pure-JAX environments."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class State:
    """It has all that makes a state awkward to scan over and to save."""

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


class Pole:
    """The cart and pole of Barto et al. (1983). Each step that the pole stays up pays 1."""

    observation_space = spaces.Box(-np.inf, np.inf, (4,))
    action_space = spaces.Discrete(2)
    max_episode_steps = 500

    def reset(self, key, n):
        return jax.random.uniform(key, (n, 4), minval=-0.05, maxval=0.05)

    def step(self, key, state, actions):
        _, speed, angle, spin = state.T
        sin, cos = jnp.sin(angle), jnp.cos(angle)
        push = (20.0 * actions - 10 + 0.05 * spin**2 * sin) / 1.1
        turn = (9.8 * sin - cos * push) / (2 / 3 - cos**2 / 22)
        state += 0.02 * jnp.column_stack([speed, push - turn * cos / 22, spin, turn])
        has_fallen = (abs(state[:, 0]) > 2.4) | (abs(state[:, 2]) > np.radians(12))
        return state, jnp.ones(len(state)), has_fallen, jnp.zeros_like(has_fallen)

    def observe(self, state):
        return state
