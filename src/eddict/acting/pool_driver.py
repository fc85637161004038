"""Plays environments that live in worker processes, a step and a group at a time."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.acting.driver import Rollout
from eddict.acting.options import Plan
from eddict.acting.policy import Decision, Policy, PolicyInput
from eddict.envs.spec import EnvSpec, GroundTruth
from eddict.envs.workers.pool import Pool
from eddict.learning.network import Weights
from eddict.learning.unroll import Array, Feedback, Unroll
from eddict.stateful import State, Stateful


class _Move(NamedTuple):
    decision: Decision
    older: Array  # [B, stack - 1, ...]: what the next observation has of this one
    codes: Array | None  # [B, d]


@jax.jit(static_argnums=(0, 1))
def _move(
    policy: Policy,
    wants_codes: bool,
    weights: Weights,
    memory: Any,
    older: Array,
    newest: Array,
    given: PolicyInput,
) -> _Move:
    """Only the newest frame has to travel to the device, and the codes come at no extra cost."""
    frames = jnp.concatenate([older, newest[:, None]], axis=1)
    codes = policy.encode(weights, frames) if wants_codes else None
    decision = policy.decide(weights, memory, frames, given)
    return _Move(decision, frames[:, 1:], None if codes is None else codes[:, 0])


class PoolDriver(Stateful):
    saved = {"latest": "_latest", "memory": "_memory"}

    def __init__(
        self,
        spec: EnvSpec,
        policy: Policy,
        n: int,
        seed: np.random.SeedSequence,
        truth: bool,
        workers: int,
        wants_codes: bool,
        rng: np.random.Generator,
        used: np.ndarray | bool,
    ) -> None:
        """`rng` replaces the random actions that a mask forbids. Its owner saves it."""
        seeds = [int(child.generate_state(1, np.uint64)[0]) for child in seed.spawn(n)]
        self._pool = Pool(spec, seeds, workers, truth, used)
        self._policy, self._wants_codes = policy, wants_codes
        self._stack, self._rng = spec.spaces.stack, rng
        shape = n, policy.steps + 1, spec.spaces.num_actions
        self._allowed = np.ones(shape, bool) if spec.spaces.has_action_mask else None
        self._latest = np.zeros((n, self._stack, *spec.spaces.frame_shape), spec.spaces.dtype)
        self._memory = [policy.network.method.memory(g.stop - g.start) for g in self._pool.groups]

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        for group, rows in enumerate(self._pool.groups):
            self._policy.forget(self._memory[group], plan.restart[rows])
            self._move(weights, plan, group, 0, self._latest[rows, :-1], self._latest[rows, -1])

    def play(self, weights: Weights, plan: Plan) -> Rollout:
        pool, stack, steps = self._pool, self._stack, self._policy.steps
        n, _, *frame_shape = self._latest.shape
        frames = np.empty((n, steps + stack, *frame_shape), self._latest.dtype)
        actions = self._policy.network.spaces.no_actions(n, steps)
        valid = np.empty((n, steps), bool)
        feedback = Feedback(np.empty((n, steps), np.float32), np.empty((n, steps), bool))
        notes: list[list[Any]] = [[] for _ in pool.groups]
        truths: list[list[np.ndarray]] = [[] for _ in pool.groups]
        older: list[Array] = [frames[rows, : stack - 1] for rows in pool.groups]
        moves: dict[int, _Move] = {}
        live = plan.live.copy()

        for group, rows in enumerate(pool.groups):
            pool.reset(group, plan.restart[rows])
            self._memory[group] = self._policy.forget(self._memory[group], plan.restart[rows])
        frames[:, :stack] = self._latest

        for t in range(steps + 1):
            for group, rows in enumerate(pool.groups):
                slots = pool.wait(group)
                if t == 0:  # a new episode's stack is its first frame, repeated
                    restart = plan.restart[rows]
                    frames[rows][restart, :stack] = slots["frame"][restart, None]
                else:
                    frames[rows, t + stack - 1] = slots["frame"]
                    feedback.reward[rows, t - 1] = slots["reward"] * live[rows]
                    feedback.terminated[rows, t - 1] = slots["terminated"] & live[rows]
                    live[rows] &= ~(slots["terminated"] | slots["truncated"])
                if self._allowed is not None:
                    self._allowed[rows, t] = slots["allowed"]
                if pool.truth:
                    truths[group].append(slots["truth"].copy())
                if t == steps and not self._wants_codes:
                    continue
                if t == 0 or plan.live[rows].any():  # an idle group's moves are never used
                    seen = older[group], frames[rows, t + stack - 1]
                    moves[group] = self._move(weights, plan, group, min(t, steps - 1), *seen)
                move = moves[group]
                notes[group].append((move.decision.record, move.codes))
                if t < steps:  # after the last step, only the codes count
                    actions[rows, t], valid[rows, t] = move.decision.actions, live[rows]
                    pool.step(group, actions[rows, t], live[rows])
                    self._memory[group], older[group] = move.decision.memory, move.older

        record, codes = _join(jax.device_get(notes))
        record = jax.tree.map(lambda x: x[:, :steps], record)
        self._latest = frames[:, steps:].copy()
        truth = None
        if pool.truth:
            joined = _join(truths)
            truth = GroundTruth(joined["cells"], joined["position"], joined["position"][..., :0])
        lost = plan.live & pool.lost
        valid[lost] = False
        allowed = None if self._allowed is None else self._allowed.copy()
        unroll = Unroll(frames, actions, valid, record, feedback, allowed=allowed)
        return Rollout(unroll, plan, ~live | lost, truth, codes=codes, lost=lost)

    def state(self) -> State:
        return super().state() | {"pool": self._pool.state()}

    def restore(self, state: State) -> "PoolDriver":
        self._pool.restore(state["pool"])
        return super().restore(state)

    def close(self) -> None:
        self._pool.close()

    def _move(
        self, weights: Weights, plan: Plan, group: int, t: int, older: Array, newest: Array
    ) -> _Move:
        policy, rows = self._policy, self._pool.groups[group]
        allowed = None if self._allowed is None else self._allowed[rows, t].copy()
        given = plan.at(t, rows).under(allowed, self._rng)
        if not policy.network.method.learns:
            return _Move(policy.decide(weights, None, newest, given), older, None)
        return _move(policy, self._wants_codes, weights, self._memory[group], older, newest, given)


def _join(pieces: list[list[Any]]) -> Any:
    """Arrays [B, ...] by group and then by time -> arrays [N, time, ...]."""
    groups = [jax.tree.map(lambda *xs: np.stack(xs, axis=1), *steps) for steps in pieces]
    return jax.tree.map(lambda *xs: np.concatenate(xs), *groups)
