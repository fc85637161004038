"""What the actor needs of an environment that is pure JAX functions."""

from typing import Any, Protocol

import jax

from eddict.envs.spec import GroundTruth


class JaxEnv(Protocol):
    """N copies at a time. It must be hashable, since it is a static argument of compiled code.

    A state is any tree of arrays [N, ...]. The caller never looks inside, and does the resets.
    """

    def reset(self, key: jax.Array, n: int) -> Any:
        """The state at the start of N episodes."""

    def step(self, key: jax.Array, state: Any, actions: Any) -> tuple[Any, Any, Any, Any]:
        """The next state, and [N] rewards, terminations and truncations."""

    def observe(self, state: Any) -> jax.Array:
        """[N, ...] frames."""

    def ground_truth(self, state: Any) -> GroundTruth | None:
        """None where the position is unknown."""
