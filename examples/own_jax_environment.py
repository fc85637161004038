"""Train on a pure-JAX environment of your own: a point in a square, with a pillar in its middle."""

import jax
import jax.numpy as jnp
from gymnasium import spaces

import eddict


class Square:
    """Every array has a row for each of n copies. Here the state is just the points."""

    observation_space = spaces.Box(-10, 10, (2,))
    action_space = spaces.Discrete(4)
    max_episode_steps = 300

    def reset(self, key, n):
        return jax.random.uniform(key, (n, 2), minval=-10, maxval=-9)

    def step(self, key, points, actions):
        moved = points + 0.25 * jnp.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[actions]
        is_free = jnp.linalg.norm(moved, axis=1, keepdims=True) > 3
        never = jnp.zeros(len(points), bool)
        return jnp.where(is_free, moved.clip(-10, 10), points), jnp.zeros(len(points)), never, never

    def observe(self, points):
        return points


agent = eddict.train(Square, position="obs", frames="200k")
print(f"{agent.summary['episodic_coverage']:.0f} cells an episode")
