"""Pure-JAX worlds: a point that the agent moves, and a distractor that it cannot.

An observation is (x, y, distractor x, distractor y) in [-1, 1]^4.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces

from eddict.envs.spec import GroundTruth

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


class WorldState(NamedTuple):
    points: Any  # [N, 4]: the observation
    clock: Any  # int [N]: steps into the episode


@dataclass(frozen=True)
class World:
    """A `JaxEnv`. Its observations are frames and its actions indices, so it is a `ScanEnv` too."""

    observation_space = spaces.Box(-1, 1, (4,), np.float32)
    action_space = spaces.Discrete(len(MOVES))

    in_wall: Callable[[Any, Any], Any]  # (x, y) -> bool, for NumPy or JAX arrays
    start: tuple[float, float] | None  # None: anywhere
    stride: float = 0.02
    noise: float = 0.005
    episode_steps: int | None = 1000  # None: no end
    distractor: bool = True
    goal: tuple[float, float] | None = None  # reaching it pays 1 and ends the episode

    def reset(self, key: jax.Array, n: int) -> WorldState:
        points = jax.random.uniform(key, (n, 4), minval=-1)
        if self.start is not None:
            points = points.at[:, :2].set(jnp.array(self.start))
        return WorldState(points.at[:, 2:].multiply(self.distractor), jnp.zeros(n, jnp.int32))

    def step(self, key: jax.Array, state: WorldState, actions: Any) -> tuple[Any, Any, Any, Any]:
        state = WorldState(self.move(key, state.points, actions), state.clock + 1)
        x, y = self.goal or (np.inf, np.inf)
        arrived = (state.points[:, 0] - x) ** 2 + (state.points[:, 1] - y) ** 2 < GOAL_RADIUS**2
        return state, 1.0 * arrived, arrived, state.clock >= (self.episode_steps or np.inf)

    def observe(self, state: WorldState) -> jax.Array:
        return state.points

    def ground_truth(self, state: WorldState) -> GroundTruth:
        position, distractor = state.points[:, :2], state.points[:, 2 : 2 + 2 * self.distractor]
        square = ((position + 1) * (GRID / 2)).astype(int).clip(max=GRID - 1)
        return GroundTruth(square[:, :1] * GRID + square[:, 1:], position, distractor)

    def move(self, key: jax.Array, states: jax.Array, actions: jax.Array) -> jax.Array:
        """[N, 4] observations and [N] actions -> the next observations."""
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

    def scatter(self, rng: np.random.Generator, n: int) -> tuple[np.ndarray, GroundTruth]:
        """[n, 4] states, uniform over free space."""
        states = np.empty((0, 4), np.float32)
        while len(states) < n:
            more = rng.uniform(-1, 1, (2 * n, 4)).astype(np.float32)
            states = np.concatenate([states, more[~self.in_wall(more[:, 0], more[:, 1])]])
        states[:, 2:] *= self.distractor
        return states[:n], self.ground_truth(WorldState(states[:n], None))


WORLDS = {
    "distractor": World(_no_wall, start=None, stride=0.1, noise=0.2, episode_steps=None),
    "u_maze": World(_u_wall, start=(0.0, 0.0), goal=(0.0, -0.8)),
    "four_rooms": World(_cross_wall, start=(-0.8, -0.8), goal=(0.8, 0.8)),
}
