"""Plays pure-JAX worlds: a whole unroll is one compiled call."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.acting.driver import Plan, Rollout
from eddict.acting.policy import Cue, Policy
from eddict.envs.worlds import World
from eddict.learning.network import Weights
from eddict.learning.unroll import Array, Feedback, Unroll


class _Carry(NamedTuple):
    states: Array  # [N, 4]
    clock: Array  # int [N]: steps into the episode
    memory: Any


def _in_time(world: World, clock: Array) -> Array:
    return clock < (world.episode_steps or np.inf)


@jax.jit(static_argnums=(0, 1))
def _play(
    policy: Policy, world: World, weights: Weights, carry: _Carry, plan: Plan, seed: Array
) -> tuple[_Carry, Unroll]:
    def step(carry: _Carry, inputs: tuple[Array, ...]) -> tuple[_Carry, Any]:
        t, key, dither = inputs
        cue = Cue(plan.draw, t == 0, t, dither)
        actions, record, memory = policy.decide(weights, carry.memory, carry.states[:, None], cue)
        valid = plan.live & _in_time(world, carry.clock)
        states = jnp.where(valid[:, None], world.step(key, carry.states, actions), carry.states)
        return _Carry(states, carry.clock + valid, memory), (states, actions, valid, record)

    keys = jax.random.split(jax.random.wrap_key_data(seed), policy.steps + 1)
    first = jnp.where(plan.restart[:, None], world.reset(keys[0], len(plan.live)), carry.states)
    carry = _Carry(first, carry.clock * ~plan.restart, policy.forget(carry.memory, plan.restart))
    carry, steps = jax.lax.scan(step, carry, (jnp.arange(policy.steps), keys[1:], plan.dither.T))
    states, actions, valid, record = jax.tree.map(lambda x: x.swapaxes(0, 1), steps)
    frames = jnp.concatenate([first[:, None], states], axis=1)
    no_task = Feedback(jnp.zeros(valid.shape), jnp.zeros_like(valid))
    return carry, Unroll(frames, actions, valid, record, no_task)


class ScanDriver:
    def __init__(
        self, world: World, policy: Policy, n: int, seed: np.random.SeedSequence, truth: bool
    ) -> None:
        self._world, self._policy, self._truth = world, policy, truth
        self._rng = np.random.default_rng(seed)
        memory = policy.network.method.memory(n)
        self._carry = _Carry(np.zeros((n, 4), np.float32), np.zeros(n, np.int32), memory)

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        _play(self._policy, self._world, weights, self._carry, plan, np.zeros(2, np.uint32))

    def play(self, weights: Weights, plan: Plan) -> Rollout:
        seed = self._rng.integers(2**32, size=2, dtype=np.uint32)
        self._carry, unroll = _play(self._policy, self._world, weights, self._carry, plan, seed)
        unroll = jax.tree.map(np.asarray, unroll)
        ended = ~(plan.live & _in_time(self._world, np.asarray(self._carry.clock)))
        truth = self._world.truth(unroll.frames) if self._truth else None
        return Rollout(unroll, plan.draw, ended, truth)

    def close(self) -> None:
        pass
