"""A pure-JAX world behind the Gymnasium interface."""

from typing import Any

import gymnasium
import jax
import numpy as np

from eddict.envs.worlds import MOVES, World
from eddict.errors import UsageError


@jax.jit(static_argnums=0)
def _step(world: World, seed: int, step: int, state: np.ndarray, action: int) -> jax.Array:
    key = jax.random.fold_in(jax.random.key(seed), step)
    return world.step(key, state[None], jax.numpy.array([action]))[0]  # type: ignore[arg-type]


class WorldEnv(gymnasium.Env[np.ndarray, Any]):
    """One world. It pays no reward, and its info holds the fields of `Truth`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.observation_space = gymnasium.spaces.Box(-1, 1, (4,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        start_seed, self._seed = self.np_random.integers(2**31, size=2).tolist()
        self._steps = 0
        self._state = np.asarray(self.world.reset(jax.random.key(start_seed), 1))[0]
        return self._observe()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(MOVES):
            raise UsageError(f"action {action} is outside 0 to {len(MOVES) - 1}")
        self._steps += 1
        self._state = np.asarray(
            _step(self.world, self._seed, self._steps, self._state, int(action))
        )
        observation, info = self._observe()
        truncated = self._steps >= (self.world.episode_steps or np.inf)
        return observation, 0.0, False, truncated, info

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        return self._state.copy(), self.world.truth(self._state.copy())._asdict()
