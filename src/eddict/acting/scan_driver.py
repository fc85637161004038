"""Plays pure-JAX worlds: a whole unroll is one compiled call."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.acting.driver import Plan, Rollout
from eddict.acting.policy import Policy
from eddict.envs.worlds import World
from eddict.learning.network import Weights
from eddict.learning.unroll import Array, Feedback, Unroll
from eddict.stateful import Stateful


class _Carry(NamedTuple):
    states: Array  # [N, 4]
    clock: Array  # int [N]: steps into the episode
    over: Array  # bool [N]
    memory: Any


@jax.jit(static_argnums=(0, 1, 2))
def _play(
    policy: Policy,
    world: World,
    wants_codes: bool,
    weights: Weights,
    carry: _Carry,
    plan: Plan,
    seed: Array,
) -> tuple[_Carry, Unroll, Array | None]:
    def step(carry: _Carry, t: Array) -> tuple[_Carry, Any]:
        actions, record, memory = policy.decide(
            weights, carry.memory, carry.states[:, None], plan.cue(t)
        )
        valid = ~carry.over
        moved = world.step(keys[t + 1], carry.states, actions)
        states, clock = jnp.where(valid[:, None], moved, carry.states), carry.clock + valid
        arrived = valid & world.at_goal(states)
        over = carry.over | arrived | world.out_of_time(clock)
        return _Carry(states, clock, over, memory), (states, actions, valid, record, arrived)

    keys = jax.random.split(jax.random.wrap_key_data(seed), policy.steps + 1)
    first = jnp.where(plan.restart[:, None], world.reset(keys[0], len(plan.live)), carry.states)
    memory = policy.forget(carry.memory, plan.restart)
    carry = _Carry(first, carry.clock * ~plan.restart, ~plan.live, memory)
    carry, steps = jax.lax.scan(step, carry, jnp.arange(policy.steps))
    states, actions, valid, record, arrived = jax.tree.map(lambda x: x.swapaxes(0, 1), steps)
    frames = jnp.concatenate([first[:, None], states], axis=1)
    unroll = Unroll(frames, actions, valid, record, Feedback(1.0 * arrived, arrived))
    return carry, unroll, policy.encode(weights, frames) if wants_codes else None


class ScanDriver(Stateful):
    kept = ("_rng", "_carry")

    def __init__(
        self,
        world: World,
        policy: Policy,
        n: int,
        seed: np.random.SeedSequence,
        truth: bool,
        wants_codes: bool,
    ) -> None:
        self._world, self._truth = world, truth
        self._play = functools.partial(_play, policy, world, wants_codes)
        self._rng = np.random.default_rng(seed)
        memory = policy.network.method.memory(n)
        self._carry = _Carry(
            np.zeros((n, 4), np.float32), np.zeros(n, np.int32), np.ones(n, bool), memory
        )

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        self._play(weights, self._carry, plan, np.zeros(2, np.uint32))

    def play(self, weights: Weights, plan: Plan) -> Rollout:
        seed = self._rng.integers(2**32, size=2, dtype=np.uint32)
        self._carry, *played = self._play(weights, self._carry, plan, seed)
        unroll, codes = jax.tree.map(np.asarray, played)
        truth = self._world.truth(unroll.frames) if self._truth else None
        return Rollout(unroll, plan.draw, np.asarray(self._carry.over), truth, codes=codes)

    def close(self) -> None:
        pass
