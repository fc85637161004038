"""Environments that are pure JAX functions: what a user writes, and what the actor is given."""

from typing import Any, Protocol

import jax
from gymnasium import spaces

from eddict.envs.spec import GroundTruth


class Dynamics(Protocol):
    """N copies at a time. A state is any tree of arrays [N, ...]. The caller does the resets."""

    def reset(self, key: jax.Array, n: int) -> Any:
        """The state at the start of N episodes."""

    def step(self, key: jax.Array, state: Any, actions: Any) -> tuple[Any, Any, Any, Any]:
        """The next state, and [N] rewards, terminations and truncations."""

    def observe(self, state: Any) -> Any:
        """[N, ...] observations."""


class JaxEnv(Dynamics, Protocol):
    """A pure-JAX environment.

    It may also have `max_episode_steps`, and an `info(state)` that gives [N, ...] by name.
    """

    @property
    def observation_space(self) -> spaces.Space[Any]:
        """Of one copy."""

    @property
    def action_space(self) -> spaces.Space[Any]:
        """Of one copy."""


class ScanEnv(Dynamics, Protocol):
    """It observes frames, and takes indices or vectors. It is hashed, as a static argument."""

    def ground_truth(self, state: Any) -> GroundTruth | None:
        """None where the position is unknown."""
