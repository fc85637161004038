"""The last few observations as one, for worlds in which one does not tell the state.

Each array gets a first axis, oldest first. Text and an `action_mask` are the newest alone.
Gymnasium's own wrapper takes neither, and fails where an environment reuses its arrays.
"""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from eddict.envs import snapshots
from eddict.envs.observations import is_text
from eddict.envs.spec import Env

Space = spaces.Space[Any]


def _map(function: Callable[..., Any], space: Space, *trees: Any) -> Any:
    """Over the arrays that are stacked. The rest are the last tree's."""
    if isinstance(space, spaces.Dict):
        return {
            key: trees[-1][key]
            if key == "action_mask"
            else _map(function, part, *(tree[key] for tree in trees))
            for key, part in space.items()
        }
    if isinstance(space, spaces.Tuple):
        return tuple(_map(function, *parts) for parts in zip(space, *trees, strict=True))
    return trees[-1] if is_text(space) else function(*trees)


def stacked_space(space: Space, size: int) -> Space:
    def as_space(tree: Any) -> Space:
        if isinstance(tree, dict):
            return spaces.Dict({key: as_space(part) for key, part in tree.items()})
        return spaces.Tuple(map(as_space, tree)) if isinstance(tree, tuple) else tree

    def stacked(leaf: Space) -> Space:
        if isinstance(leaf, spaces.MultiDiscrete):  # Gymnasium would make a Box of it
            return spaces.MultiDiscrete(
                np.stack([leaf.nvec] * size), start=np.stack([leaf.start] * size)
            )
        return batch_space(leaf, size)

    return as_space(_map(stacked, space, space))


def first_stack(space: Space, obs: Any, size: int, xp: Any = np) -> Any:
    return _map(lambda x: xp.stack([xp.asarray(x)] * size), space, obs)


def push(space: Space, stack: Any, obs: Any, xp: Any = np) -> Any:
    return _map(lambda old, x: xp.concatenate([old[1:], xp.asarray(x)[None]]), space, stack, obs)


def newest(space: Space, stack: Any) -> Any:
    return _map(lambda x: x[-1], space, stack)


class FrameStack(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, size: int) -> None:
        super().__init__(env)
        self.observation_space, self._size = stacked_space(env.observation_space, size), size
        if snapshots.saver(env):
            self.save_state, self.load_state = self._save, self._load

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        self._stack = first_stack(self.observation_space, obs, self._size)
        return self._stack, info

    def step(self, action: Any) -> Any:
        obs, *rest = self.env.step(action)
        self._stack = push(self.observation_space, self._stack, obs)
        return self._stack, *rest

    def _save(self) -> Any:
        return [snapshots.save(self.env), self._stack]

    def _load(self, state: Any) -> None:
        inner, self._stack = state
        snapshots.load(self.env, inner)
