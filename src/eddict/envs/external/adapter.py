"""A user's Gymnasium environment, made to look like ours: flat frames and plain actions."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from eddict.envs import snapshots
from eddict.envs.external.stacking import newest
from eddict.envs.interface import Interface
from eddict.envs.spec import Env
from eddict.errors import UsageError

OLD_API = (
    "it has the old Gym API. Gymnasium's reset(seed=, options=) gives (obs, info), and its step "
    "gives (obs, reward, terminated, truncated, info). Wrap it: "
    "shimmy.GymV21CompatibilityV0(env=env), or GymV26CompatibilityV0 for Gym 0.26."
)
SEEDS = 2**31  # dm_control and many simulators in C take no larger seed
MAX_REWARD = float(np.finfo(np.float32).max)

PositionFunction = Callable[[Env, Any, dict[str, Any]], Any]  # (env, obs, info) -> coordinates


@dataclass(frozen=True)
class PositionReader:
    """Reads the true position, for coverage."""

    source: str | PositionFunction  # a key of the info or the observation, "obs", or a function
    cell_size: float
    is_stacked: bool = False

    def __call__(self, env: Env, obs: Any, info: dict[str, Any]) -> dict[str, Any]:
        """The cell and the position, as `GroundTruth` names them."""
        found = self._find(
            env, newest(env.observation_space, obs) if self.is_stacked else obs, info
        )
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


class Adapter(gymnasium.Env[np.ndarray, Any]):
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
        self._blow_ups = _blow_ups(self._env)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._steps = 0
        if seed is not None:
            seed %= SEEDS
            self._env.action_space.seed(seed)  # an environment may sample its own spaces
            self._env.observation_space.seed(seed)
        try:
            start = self._env.reset(seed=seed)
        except TypeError as error:
            if "unexpected keyword argument" not in str(error) or "reset()" not in str(error):
                raise
            start = None
        if not (isinstance(start, tuple) and len(start) == 2 and isinstance(start[1], Mapping)):
            raise UsageError(f"{self._name}: {OLD_API}")
        if isinstance(rng := self._env.np_random, np.random.Generator):
            self.np_random = rng  # so that saving ours saves theirs
        return self._translate(*start)[::2]

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self._steps += 1
        try:
            obs, reward, terminated, truncated, info = self._env.step(self._actions.decode(action))
        except ValueError as error:
            if "expected 5, got 4" not in str(error):
                raise
            raise UsageError(f"{self._name}: {OLD_API}") from None
        frame, reward, extras = self._translate(obs, info, reward)
        return frame, reward, bool(terminated), bool(truncated), extras

    @property
    def can_save(self) -> bool:
        return snapshots.saver(self._env) is not None

    def save_state(self) -> dict[str, Any]:
        return {"steps": self._steps, "layers": snapshots.save(self._env)}

    def load_state(self, state: dict[str, Any]) -> None:
        self._steps = state["steps"]
        snapshots.load(self._env, state["layers"])

    def close(self) -> None:
        self._env.close()

    def _translate(
        self, obs: Any, info: dict[str, Any], reward: Any = 0.0
    ) -> tuple[np.ndarray, float, dict[str, Any]]:
        try:
            if self._blow_ups is not None and self._blow_ups.any():
                raise UsageError("the simulation blew up: MuJoCo met a huge or NaN value")
            frame = self._observations.convert_one(obs)
            extras = self._reader(self._env, obs, info) if self._reader else {}
            if (allowed := self._actions.allowed(obs, info)) is not None:
                extras["allowed"] = allowed
            return frame, _number(reward), extras
        except UsageError as error:
            where = f"{self._name}, at step {self._steps} of an episode"
            raise UsageError(f"{where}: {error}") from None


def _blow_ups(env: Env) -> np.ndarray | None:
    """A view of MuJoCo's counts of unstable steps, after each of which it silently starts over."""
    mujoco, data = sys.modules.get("mujoco"), getattr(env.unwrapped, "data", None)
    if not (mujoco and isinstance(data, mujoco.MjData)):
        return None
    kinds = mujoco.mjtWarning
    return data.warning.number[int(kinds.mjWARN_BADQPOS) : int(kinds.mjWARN_BADQACC) + 1]


def _number(reward: Any) -> float:
    with suppress(TypeError, ValueError):
        if abs(number := float(np.asarray(reward).item())) <= MAX_REWARD:
            return number
    raise UsageError(f"the reward must be one finite number, not {reward!r}")
