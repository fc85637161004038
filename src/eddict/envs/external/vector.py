"""A Gymnasium vector environment, as the source of single copies of what it steps.

Training decides for itself when each copy steps and resets, so no autoreset mode plays a part.
"""

import functools
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import gymnasium
from gymnasium.vector import VectorEnv, VectorWrapper

from eddict.envs.spec import Env
from eddict.errors import UsageError

_OF_THE_VECTOR = {"num_envs", "vectorization_mode", "vector_kwargs"}


@dataclass
class Copies:
    """Each call makes one of its environments, at random. A worker seeds that choice."""

    factories: list[Callable[[], Env]]

    @classmethod
    def of(cls, envs: VectorEnv) -> "Copies":
        """It neither steps nor closes `envs`."""
        if isinstance(envs, VectorWrapper):
            raise UsageError(
                f"{type(envs).__name__} wraps the whole vector, but training steps each copy "
                "alone. Wrap the copies instead, as gymnasium.make_vec(wrappers=[...]) does."
            )
        if hasattr(envs, "env_fns"):
            return cls([*envs.env_fns])
        if not (envs.spec and envs.spec.entry_point):
            raise UsageError(
                f"{type(envs).__name__} has no single environments to make copies of. Give a "
                "function that makes one, or a JaxEnv."
            )
        own = {k: v for k, v in envs.spec.kwargs.items() if k not in _OF_THE_VECTOR}
        limit = own.pop("max_episode_steps", envs.spec.max_episode_steps)
        entry = replace(envs.spec, kwargs=own, max_episode_steps=limit)
        with gymnasium.make(entry) as single:
            theirs = envs.single_observation_space, envs.single_action_space
            if (single.observation_space, single.action_space) != theirs:
                raise UsageError(
                    f"a single {entry.id} has other spaces than its vector. Give a function that "
                    "makes one as you want it."
                )
        return cls([functools.partial(gymnasium.make, entry)])

    def __call__(self) -> Env:
        return random.choice(self.factories)()
