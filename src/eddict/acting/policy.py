"""One step of the policy, as a pure function. Every way of acting goes through it."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.actions import obey_mask
from eddict.learning.method import Step
from eddict.learning.network import Network, Weights
from eddict.learning.unroll import Array, Feedback, Unroll


class PolicyInput(NamedTuple):
    """What the policy is told at one step, beside the observation. None means nowhere."""

    skill: Array  # [B, ...]
    begins: Array  # bool []: the skill is new
    t: Array  # int []: the step within the unroll
    is_random: Array | None = None  # bool [B]: take the `random_action`
    random_action: Array | None = None  # [B, ...]
    noise: Array | None = None  # [B, ...]: the learner's, for sampling an action
    steered: Array = False  # bool [B]: an explorer chose the skill, to explore with
    handed_over: Array | None = None  # bool [B]: in a `Mixture`, the guided policy plays
    allowed: Array | None = None  # bool [B, actions], if the environment masks its actions

    def under(self, allowed: np.ndarray | None, rng: np.random.Generator) -> "PolicyInput":
        """With an action mask, which its random actions obey too."""
        if allowed is None or self.random_action is None:
            return self._replace(allowed=allowed)
        legal = obey_mask(self.random_action, allowed, rng)
        return self._replace(random_action=legal, allowed=allowed)


class Decision(NamedTuple):
    actions: Array  # [B, ...]
    record: Any
    memory: Any


def select(mask: Array, chosen: Any, other: Any) -> Any:
    """Trees of arrays [B, ...] -> `chosen`'s rows where the [B] mask is true, else `other`'s."""
    return jax.tree.map(lambda a, b: jnp.where(mask, a.T, b.T).T, chosen, other)


@dataclass(frozen=True)
class Policy:
    """A network, and the length T of the options that it plays."""

    network: Network
    steps: int

    def decide(self, weights: Weights, memory: Any, frames: Array, given: PolicyInput) -> Decision:
        """Acts on [B, stack, ...] frames."""
        if not self.network.method.learns:
            return Decision(given.random_action, None, None)
        return self._decide(weights, memory, frames, given)

    @functools.partial(jax.jit, static_argnums=0)
    def _decide(self, weights: Weights, memory: Any, frames: Array, given: PolicyInput) -> Decision:
        return self._act(self.network.bind(weights), memory, frames, given)

    def _act(self, net: Network, memory: Any, frames: Array, given: PolicyInput) -> Decision:
        features = net.embed(frames)
        moment = given.skill, given.begins, given.t / self.steps, given.steered
        intent = net.method.act(
            net.heads, memory, Step(features.frames, features.method[:, 0], *moment)
        )
        actions = net.learner.act(net, features.learner[:, 0], intent, given.noise, given.allowed)
        if given.is_random is not None:
            actions = select(given.is_random, given.random_action, actions)
        return Decision(actions, intent.record, intent.memory)

    @functools.partial(jax.jit, static_argnums=0)
    def forget(self, memory: Any, restart: Array) -> Any:
        """`memory`, with the method's first memory in the [B] rows whose episodes restart."""
        return select(restart, self.network.method.memory(len(restart)), memory)

    @functools.partial(jax.jit, static_argnums=0)
    def encode(self, weights: Weights, frames: Array) -> jax.Array | None:
        """[B, S + stack - 1, ...] frames -> [B, S, d] codes, if the method has any."""
        if not self.network.method.learns:
            return None
        return self.network.bind(weights).encode(frames)

    def encode_all(self, weights: Weights, observations: np.ndarray) -> np.ndarray:
        """[n, stack, ...] -> [n, d] codes. Only two batch sizes are ever compiled."""
        n = len(observations)
        size = 1 if n == 1 else 32 if self.network.spaces.frame_size > 1024 else 1024
        padded, pieces = np.zeros((size, *observations.shape[1:]), observations.dtype), []
        for start in range(0, max(n, 1), size):
            padded[: n - start] = observations[start : start + size]
            pieces.append(np.asarray(self.encode(weights, padded))[: n - start, 0])
        return np.concatenate(pieces)

    def sample(self, rng: np.random.Generator, epsilons: np.ndarray) -> tuple[Any, Any]:
        """For one option in N environments: [N, T, ...] `noise`, and [N] `handed_over`."""
        return self.network.learner.noise(rng, epsilons, self.steps, self.network.spaces), None

    @functools.lru_cache(32)  # noqa: B019  (a policy holds only settings)
    def layout(self) -> Unroll:
        """The shapes and types of one row of this policy's unrolls."""
        method, spaces = self.network.method, self.network.spaces
        skill = method.draw(np.random.default_rng(0), 1)
        frames = jax.ShapeDtypeStruct((1, spaces.stack, *spaces.frame_shape), spaces.dtype)

        def decide(frames: jax.Array) -> Any:
            inputs = (method.memory(1), frames, PolicyInput(skill, True, 0))
            return self.network.init_with_output(jax.random.key(0), *inputs, method=self._act)[0]

        def per_step(dtype: Any, shape: tuple[int, ...] = ()) -> jax.ShapeDtypeStruct:
            return jax.ShapeDtypeStruct((1, self.steps, *shape), dtype)

        actions, record, _ = jax.eval_shape(decide, frames)
        return Unroll(
            frames.update(shape=(1, self.steps + spaces.stack, *spaces.frame_shape)),
            actions=per_step(actions.dtype, actions.shape[1:]),
            valid=per_step(bool),
            record=jax.tree.map(lambda x: per_step(x.dtype, x.shape[1:]), record),
            feedback=Feedback(per_step(jnp.float32), per_step(bool))
            if method.reads_reward
            else None,
            steered=jax.ShapeDtypeStruct((1,), bool),
            first=jax.ShapeDtypeStruct((1,), bool),
            allowed=jax.ShapeDtypeStruct((1, self.steps + 1, spaces.num_actions), bool)
            if spaces.has_action_mask
            else None,
        )
