"""One copy of a pure-JAX environment as a Gymnasium environment, for users and for trials."""

from typing import Any

import gymnasium
import jax
import numpy as np

from eddict.envs.external.jax.checked import Checked, Leaves


@jax.jit(static_argnums=0)
def _reset(env: Checked, seed: int) -> Any:
    state = env.reset(jax.random.key(seed), 1)
    return state, jax.tree.map(lambda x: x[0], (env.observe(state), env.info(state)))


@jax.jit(static_argnums=0)
def _step(env: Checked, seed: int, state: Leaves, action: np.ndarray) -> Any:
    state, *feedback = env.step(jax.random.key(seed), state, action[None])
    return state, jax.tree.map(lambda x: x[0], (env.observe(state), *feedback, env.info(state)))


class SingleEnv(gymnasium.Env[Any, Any]):
    def __init__(self, env: Checked) -> None:
        self.jax_env = env
        self.observation_space, self.action_space = env.env.observation_space, env.env.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state, seen = _reset(self.jax_env, self._seed())
        return jax.tree.map(np.array, seen)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        action = np.asarray(action, self.action_space.dtype)
        self._state, seen = _step(self.jax_env, self._seed(), self._state, action)
        obs, reward, terminated, truncated, info = jax.tree.map(np.array, seen)
        return obs, float(reward), bool(terminated), bool(truncated), info

    def save_state(self) -> Leaves:
        return self._state

    def load_state(self, state: Leaves) -> None:
        self._state = state

    def _seed(self) -> int:
        return int(self.np_random.integers(2**31))
