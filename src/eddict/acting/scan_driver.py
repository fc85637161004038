"""Plays pure-JAX environments: a whole unroll is one compiled call."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.acting.driver import Rollout
from eddict.acting.options import Plan
from eddict.acting.policy import Policy, select
from eddict.envs.jax.protocol import ScanEnv
from eddict.errors import UsageError
from eddict.learning.network import Weights
from eddict.learning.unroll import Array, Feedback, Unroll
from eddict.stateful import Stateful


class _Carry(NamedTuple):
    state: Any  # the environment's
    over: Array  # bool [N]
    memory: Any


@jax.jit(static_argnums=(0, 1, 2, 3))
def _play(
    policy: Policy,
    env: ScanEnv,
    truth: bool,
    wants_codes: bool,
    weights: Weights,
    carry: _Carry,
    plan: Plan,
    seed: Array,
) -> tuple[_Carry, Unroll, Array, Any, Array | None]:
    def look(state: Any) -> Any:
        return env.observe(state), env.ground_truth(state) if truth else None

    def step(carry: _Carry, t: Array) -> tuple[_Carry, Any]:
        frames, valid = env.observe(carry.state)[:, None], ~carry.over
        actions, record, memory = policy.decide(weights, carry.memory, frames, plan.at(t))
        state, reward, terminated, truncated = env.step(keys[t + 1], carry.state, actions)
        carry = _Carry(select(valid, state, carry.state), ~valid | terminated | truncated, memory)
        feedback = Feedback(jnp.where(valid, reward, 0), valid & terminated)
        return carry, (look(carry.state), actions, valid, record, feedback)

    keys = jax.random.split(jax.random.wrap_key_data(seed), policy.steps + 1)
    first = select(plan.restart, env.reset(keys[0], len(plan.live)), carry.state)
    carry = _Carry(first, ~plan.live, policy.forget(carry.memory, plan.restart))
    carry, steps = jax.lax.scan(step, carry, jnp.arange(policy.steps))
    later, *played = jax.tree.map(lambda x: x.swapaxes(0, 1), steps)
    frames, truths = jax.tree.map(lambda x, xs: jnp.hstack([x[:, None], xs]), look(first), later)
    codes = policy.encode(weights, frames) if wants_codes else None
    is_finite = jnp.isfinite(frames).all() & jnp.isfinite(played[-1].reward).all()
    return carry, Unroll(frames, *played), is_finite, truths, codes


@jax.jit(static_argnums=(0, 1))
def _any_start(env: ScanEnv, n: int) -> Any:
    return env.reset(jax.random.key(0), n)


class ScanDriver(Stateful):
    saved = {"rng": "_rng", "carry": "_carry"}

    def __init__(
        self,
        env: ScanEnv,
        policy: Policy,
        n: int,
        seed: np.random.SeedSequence,
        truth: bool,
        wants_codes: bool,
    ) -> None:
        self._play = functools.partial(_play, policy, env, truth, wants_codes)
        self._rng = np.random.default_rng(seed)
        state = jax.device_get(_any_start(env, n))  # rows that never play are observed too
        self._carry = _Carry(state, np.ones(n, bool), policy.network.method.memory(n))

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        self._play(weights, self._carry, plan, np.zeros(2, np.uint32))

    def play(self, weights: Weights, plan: Plan) -> Rollout:
        seed = self._rng.integers(2**32, size=2, dtype=np.uint32)
        carry, unroll, is_finite, *seen = self._play(weights, self._carry, plan, seed)
        # The frames, the actions and the method's record stay on the device, for its replay.
        valid, feedback, truth, codes, over, is_finite = jax.device_get(
            (unroll.valid, unroll.feedback, *seen, carry.over, is_finite)
        )
        if not is_finite:
            raise UsageError("the simulation blew up: an observation or a reward is not finite")
        self._carry = carry
        return Rollout(unroll._replace(valid=valid, feedback=feedback), plan, over, truth, codes)

    def close(self) -> None:
        pass
