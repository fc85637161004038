"""A trained method's reward for single steps, which users hand to other learners."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax.errors import ModifyScopeVariableError

from eddict.acting.policy import Policy
from eddict.acting.skills import read_skill, skill_size
from eddict.acting.user_policies import AgentParts
from eddict.errors import UsageError
from eddict.learning.method import Method, Step
from eddict.learning.network import Weights
from eddict.learning.unroll import Array, Unroll


def intrinsic_reward(
    parts: AgentParts, obs: Any, action: Any, next_obs: Any, skill: Any
) -> np.ndarray:
    """[...] rewards, for steps that are given as the environment gives and takes them."""
    network = parts.policy.network
    (batch_shape, before), (next_shape, after) = map(parts.frames, (obs, next_obs))
    actions = parts.interface.actions.encode(action, bool(network.spaces.action_size))
    action_shape = actions.shape[: actions.ndim - bool(network.spaces.action_size)]
    if not batch_shape == action_shape == next_shape:
        raise UsageError(
            f"obs, action and next_obs have the batch shapes {batch_shape}, {action_shape} and "
            f"{next_shape}, which must be the same"
        )
    frames = np.hstack([before, after[:, -1:]])
    actions = actions.reshape(network.spaces.no_actions(len(frames), 1).shape)
    skills = _read_skills(network.method, skill, batch_shape)
    try:
        rewards = _rewards(parts.policy, parts.weights, frames, actions, skills)
    except ModifyScopeVariableError:
        name = type(network.method).__name__
        raise UsageError(f"{name}.learn changes statistics, so it needs a step_reward") from None
    return np.asarray(rewards).reshape(batch_shape)


def _read_skills(method: Method, skill: Any, batch_shape: tuple[int, ...]) -> np.ndarray | None:
    """[n, ...] as the method draws them, or None for the distance that the code moves."""
    size, n = skill_size(method), math.prod(batch_shape)
    if not size:
        if skill is not None:
            raise UsageError("this method has no skills, so its reward takes none")
        return np.zeros((n, 0), np.float32)
    if skill is None:
        if method.num_skills:
            raise UsageError("this method's reward is for a skill; give one of sample_skills")
        return None
    one = () if method.num_skills else (size,)
    if np.shape(skill) not in (one, batch_shape + one):
        raise UsageError(
            f"skill must have shape {one} or {batch_shape + one}, not {np.shape(skill)}"
        )
    given = np.reshape(skill, (-1, *one))
    skills = np.array([read_skill(method, row) for row in given])  # which also checks them
    return np.broadcast_to(given.astype(np.float32) if method.offset_dim else skills, (n, size))


@jax.jit(static_argnums=0)
def _rewards(
    policy: Policy, weights: Weights, frames: Array, actions: Array, skills: Array | None
) -> jax.Array:
    net = policy.network.bind(weights, rngs={"params": jax.random.key(0)})
    if skills is None:
        codes: Any = net.encode(frames)
        return jnp.linalg.norm(codes[:, 1] - codes[:, 0], axis=-1)
    features, n = net.embed(frames), len(frames)
    step = Step(
        features.frames[:, :-1], features.method[:, 0], skills, jnp.bool(True), jnp.zeros(())
    )
    record = net.method.act(net.heads, net.method.memory(n), step).record
    record = jax.tree.map(lambda x: x[:, None], record)
    unroll = Unroll(frames, actions, jnp.ones((n, 1), bool), record, feedback=None)
    return net.method.step_reward(net.heads, net.as_method_sees(unroll, features), features.method)
