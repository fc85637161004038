"""Plays environments that live in worker processes, a step and a group at a time."""

from typing import Any

import jax
import numpy as np

from eddict.acting.driver import Plan, Rollout
from eddict.acting.policy import Decision, Policy
from eddict.envs.pool import Pool
from eddict.envs.spec import EnvSpec, Truth
from eddict.envs.worker import IDLE, RESET
from eddict.learning.network import Weights
from eddict.learning.unroll import Feedback, Unroll
from eddict.stateful import State, Stateful


class PoolDriver(Stateful):
    kept = ("_latest", "_memory")

    def __init__(
        self,
        spec: EnvSpec,
        policy: Policy,
        n: int,
        seed: np.random.SeedSequence,
        truth: bool,
        workers: int,
    ) -> None:
        seeds = [int(child.generate_state(1, np.uint64)[0]) for child in seed.spawn(n)]
        self._pool = Pool(spec, seeds, workers, truth)
        self._policy = policy
        self._stack = spec.spaces.stack
        self._latest = np.zeros((n, self._stack, *spec.spaces.frame_shape), spec.spaces.dtype)
        self._memory = [policy.network.method.memory(g.stop - g.start) for g in self._pool.groups]

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        for group, rows in enumerate(self._pool.groups):
            self._policy.forget(self._memory[group], plan.restart[rows])
            self._decide(weights, plan, group, self._latest[rows], 0)

    def play(self, weights: Weights, plan: Plan) -> Rollout:
        pool, stack, steps = self._pool, self._stack, self._policy.steps
        n, _, *frame_shape = self._latest.shape
        frames = np.empty((n, steps + stack, *frame_shape), self._latest.dtype)
        actions = np.empty((n, steps), np.int32)
        valid = np.empty((n, steps), bool)
        feedback = Feedback(np.empty((n, steps), np.float32), np.empty((n, steps), bool))
        records: list[list[Any]] = [[] for _ in pool.groups]
        truths: list[list[np.ndarray]] = [[] for _ in pool.groups]
        live = plan.live.copy()

        for group, rows in enumerate(pool.groups):
            pool.send(group, np.where(plan.restart[rows], RESET, IDLE))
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
                if pool.truth:
                    truths[group].append(slots["truth"].copy())
                if t == steps:
                    continue
                decision = self._decide(weights, plan, group, frames[rows, t : t + stack], t)
                actions[rows, t], valid[rows, t] = decision.actions, live[rows]
                pool.send(group, np.where(live[rows], actions[rows, t], IDLE))
                self._memory[group] = decision.memory
                records[group].append(decision.record)

        self._latest = frames[:, steps:].copy()
        truth = None
        if pool.truth:
            joined = _join(truths)
            truth = Truth(
                joined["cells"], joined["position"], distractor=joined["position"][..., :0]
            )
        lost = plan.live & pool.lost
        valid[lost] = False
        unroll = Unroll(frames, actions, valid, _join(records), feedback)
        return Rollout(unroll, plan.draw, ~live | lost, truth, lost=lost)

    def state(self) -> State:
        return super().state() | {"pool": self._pool.state()}

    def restore(self, state: State) -> "PoolDriver":
        self._pool.restore(state["pool"])
        return super().restore(state)

    def close(self) -> None:
        self._pool.close()

    def _decide(
        self, weights: Weights, plan: Plan, group: int, frames: np.ndarray, t: int
    ) -> Decision:
        rows = self._pool.groups[group]
        return self._policy.decide(weights, self._memory[group], frames, plan.cue(t, rows))


def _join(pieces: list[list[Any]]) -> Any:
    """Arrays [B, ...] by group and then by time -> arrays [N, time, ...]."""
    groups = [jax.tree.map(lambda *xs: np.stack(xs, axis=1), *steps) for steps in pieces]
    return jax.tree.map(lambda *xs: np.concatenate(xs), *groups)
