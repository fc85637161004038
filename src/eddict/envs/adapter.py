"""A user's Gymnasium environment, made to look like ours: flat frames and numbered actions."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from eddict.envs.spec import Interface
from eddict.errors import UsageError

Env = gymnasium.Env[Any, Any]
PositionFunction = Callable[[Env, Any, dict[str, Any]], Any]  # (env, obs, info) -> coordinates


@dataclass(frozen=True)
class PositionReader:
    """Reads the true position, for coverage."""

    source: str | PositionFunction  # a key of the info or the observation, "obs", or a function
    cell_size: float

    def __call__(self, env: Env, obs: Any, info: dict[str, Any]) -> dict[str, Any]:
        """The cell and the position, as `Truth` names them."""
        found = self._find(env, obs, info)
        try:
            position = np.ravel(np.asarray(found, np.float64))
        except (TypeError, ValueError):
            position = np.empty(0)
        if not position.size or not np.isfinite(position).all():
            raise UsageError(f"a position must be finite numbers, not {found!r}")
        square = np.floor(position / self.cell_size).astype(np.int64)
        cell = int.from_bytes(hashlib.blake2b(square.tobytes(), digest_size=7).digest())
        return {"cells": cell, "position": position}

    def _find(self, env: Env, obs: Any, info: dict[str, Any]) -> Any:
        if callable(self.source):
            return self.source(env, obs, info)
        named = {"obs": obs, **(obs if isinstance(obs, Mapping) else {}), **info}
        if self.source not in named:
            raise UsageError(
                f"position {self.source!r} must be in the info of reset() and of step(), or in the "
                f"observation. There is only: {', '.join(map(str, named))}."
            )
        return named[self.source]


class Adapter(gymnasium.Env[np.ndarray, int]):
    def __init__(
        self,
        name: str,
        factory: Callable[[], Env],
        interface: Interface,
        reader: PositionReader | None,
        truth: bool = False,
    ) -> None:
        self._name, self._env = name, factory()
        self._observations, self._actions = interface.observations, interface.actions
        self._reader = reader if truth else None
        # Any other wrapper may have a state that the environment knows nothing of.
        limited = type(self._env) is gymnasium.wrappers.TimeLimit
        self._inner: Any = self._env.env if limited else self._env  # type: ignore[attr-defined]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._steps = 0
        start = self._env.reset(seed=seed)
        self.np_random = self._env.np_random  # so that saving ours saves theirs
        return self._translate(*start)

    def step(self, action: int) -> tuple[np.ndarray, Any, bool, bool, dict[str, Any]]:
        self._steps += 1
        obs, reward, terminated, truncated, info = self._env.step(self._actions.decode(action))
        frame, truth = self._translate(obs, info)
        return frame, reward, terminated, truncated, truth

    @property
    def can_save(self) -> bool:
        return hasattr(self._inner, "save_state") and hasattr(self._inner, "load_state")

    def save_state(self) -> dict[str, Any]:
        return {"steps": self._steps, "own": self._inner.save_state()}

    def load_state(self, state: dict[str, Any]) -> None:
        self._inner.load_state(state["own"])
        self._steps = state["steps"]
        if self._inner is not self._env:
            self._env._elapsed_steps = self._steps  # type: ignore[attr-defined]

    def close(self) -> None:
        self._env.close()

    def _translate(self, obs: Any, info: dict[str, Any]) -> tuple[np.ndarray, dict[str, Any]]:
        try:
            frame = self._observations.convert_one(obs)
            return frame, self._reader(self._env, obs, info) if self._reader else {}
        except UsageError as error:
            where = f"{self._name}, at step {self._steps} of an episode"
            raise UsageError(f"{where}: {error}") from None
