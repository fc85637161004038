"""Pure-JAX worlds: a point that the agent moves, and a distractor that it cannot.

A state is (x, y, distractor x, distractor y) in [-1, 1]^4, and is also the observation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.spec import Truth

GRID = 20  # coverage counts the cells of a GRID x GRID board
DISTRACTOR_NOISE = 0.1
GOAL_RADIUS = 0.1

# Stay, four sides, four diagonals: the order of the paper's demo.
_D = np.sqrt(0.5)
MOVES = np.array(
    [(0, 0), (-1, 0), (0, -1), (1, 0), (0, 1), (-_D, -_D), (-_D, _D), (_D, -_D), (_D, _D)],
    np.float32,
)


def _no_wall(x: Any, y: Any) -> Any:
    return abs(x) < 0


def _u_wall(x: Any, y: Any) -> Any:
    return (abs(x) < 0.55) & (abs(y) < 0.55) & ~((abs(x) < 0.45) & (y > -0.45))


def _cross_wall(x: Any, y: Any) -> Any:
    def wall(across: Any, along: Any) -> Any:
        return (abs(across) < 0.04) & (abs(abs(along) - 0.5) > 0.1)

    return wall(x, y) | wall(y, x)


@dataclass(frozen=True)
class World:
    """Dynamics only: states are passed in and returned, in batches of N."""

    in_wall: Callable[[Any, Any], Any]  # (x, y) -> bool, for NumPy or JAX arrays
    start: tuple[float, float] | None  # None: anywhere
    stride: float = 0.02
    noise: float = 0.005
    episode_steps: int | None = 1000  # None: no end
    distractor: bool = True
    goal: tuple[float, float] | None = None  # reaching it pays 1 and ends the episode

    def reset(self, key: jax.Array, n: int) -> jax.Array:
        """[N, 4] first states."""
        states = jax.random.uniform(key, (n, 4), minval=-1)
        if self.start is not None:
            states = states.at[:, :2].set(jnp.array(self.start))
        return states.at[:, 2:].multiply(self.distractor)

    def step(self, key: jax.Array, states: jax.Array, actions: jax.Array) -> jax.Array:
        """[N, 4] states and [N] actions -> [N, 4] next states."""
        turn, area = jax.random.uniform(key, (2, 2, len(states), 1))
        angle = 2 * jnp.pi * turn
        jitter, drift = jnp.sqrt(area) * jnp.concatenate([jnp.cos(angle), jnp.sin(angle)], -1)
        move = self.stride * jnp.asarray(MOVES)[actions] + self.noise * jitter
        x, y = states[:, :2].T
        new_x, new_y = jnp.clip(states[:, :2] + move, -1, 1).T
        # One axis at a time, so that a diagonal move slides along a wall.
        x = jnp.where(self.in_wall(new_x, y), x, new_x)
        y = jnp.where(self.in_wall(x, new_y), y, new_y)
        distractor = jnp.clip(states[:, 2:] + self.distractor * DISTRACTOR_NOISE * drift, -1, 1)
        return jnp.column_stack([x, y, distractor])

    def at_goal(self, states: Any) -> Any:
        x, y = self.goal or (np.inf, np.inf)
        return (states[..., 0] - x) ** 2 + (states[..., 1] - y) ** 2 < GOAL_RADIUS**2

    def out_of_time(self, steps: Any) -> Any:
        return steps >= (self.episode_steps or np.inf)

    def scatter(self, rng: np.random.Generator, n: int) -> tuple[np.ndarray, Truth]:
        """[n, 4] states, uniform over free space."""
        states = np.empty((0, 4), np.float32)
        while len(states) < n:
            more = rng.uniform(-1, 1, (2 * n, 4)).astype(np.float32)
            states = np.concatenate([states, more[~self.in_wall(more[:, 0], more[:, 1])]])
        states[:, 2:] *= self.distractor
        return states[:n], self.truth(states[:n])

    def truth(self, states: np.ndarray) -> Truth:
        position = states[..., :2]
        square = np.minimum(((position + 1) * (GRID / 2)).astype(np.int64), GRID - 1)
        distractor = states[..., 2:] if self.distractor else states[..., :0]
        return Truth(square[..., :1] * GRID + square[..., 1:], position, distractor)


WORLDS = {
    "distractor": World(_no_wall, start=None, stride=0.1, noise=0.2, episode_steps=None),
    "u_maze": World(_u_wall, start=(0.0, 0.0), goal=(0.0, -0.8)),
    "four_rooms": World(_cross_wall, start=(-0.8, -0.8), goal=(0.8, 0.8)),
}
