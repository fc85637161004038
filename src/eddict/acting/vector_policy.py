"""Users' policies for all the copies of a vector environment, in one call of the network."""

from collections.abc import Iterable, Mapping
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from eddict.acting.policy import Decision, Policy, PolicyInput
from eddict.acting.user_policies import UserPolicy
from eddict.envs.actions import find_mask
from eddict.errors import UsageError
from eddict.learning.network import Weights
from eddict.learning.unroll import Array


@jax.jit(static_argnums=0)
def _decide(
    policy: Policy, weights: Weights, memory: Any, frames: Array, given: PolicyInput, restart: Array
) -> Decision:
    """Each row is a batch of one, since each is at a step of its own option."""
    memory = jax.vmap(policy.forget)(memory, restart[:, None])
    return jax.vmap(policy.decide, (None, 0, 0, 0))(weights, memory, frames[:, None], given)


class VectorPolicy:
    """Acts as one policy for each environment would. They must be of one agent and one kind."""

    def __init__(self, policies: Iterable[UserPolicy]) -> None:
        self._policies = [*policies]
        kinds = {(type(p), id(p.parts.weights)) for p in self._policies}
        if len(kinds) != 1 or len(set(self._policies)) < len(self._policies):
            raise UsageError("give a separate policy for each environment, of one agent and kind")
        self._parts, n = self._policies[0].parts, len(self._policies)
        memory = self._parts.policy.network.method.memory(n)
        self._memory = jax.tree.map(lambda x: x[:, None], memory)
        self._restart = np.zeros(n, bool)
        self.reset()

    def reset(self, mask: ArrayLike = True) -> None:
        """The next observations begin new episodes, in the environments that `mask` selects."""
        if np.shape(mask) not in ((), self._restart.shape):
            raise UsageError(f"mask must have shape {self._restart.shape}, not {np.shape(mask)}")
        self._restart = self._restart | np.asarray(mask, bool)
        for i in np.flatnonzero(self._restart):
            self._policies[i].reset()

    def __call__(self, obs: Any, info: Mapping[str, Any] | None = None) -> np.ndarray:
        """[N, ...] actions. They obey an `action_mask` in `info`, or in a Dict observation."""
        parts, n = self._parts, len(self._policies)
        batch_shape, frames = parts.frames(obs)
        if batch_shape != (n,):
            raise UsageError(f"obs must be a batch of {n} observations, not of shape {batch_shape}")
        actions, masks = parts.interface.actions, find_mask(obs, info)
        allowed = [None if masks is None else actions.allowed_by(masks[i]) for i in range(n)]
        inputs = map(UserPolicy.advance, self._policies, frames[:, None], allowed)
        given = PolicyInput._make(
            None if column[0] is None else np.array(column) for column in zip(*inputs, strict=True)
        )
        chosen, _, self._memory = _decide(
            parts.policy, parts.weights, self._memory, frames, given, self._restart
        )
        self._restart = np.zeros(n, bool)
        return np.array([actions.decode(action) for action in np.asarray(chosen)[:, 0].tolist()])
