"""The one option loop, which training, evaluation and users' policies all follow."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from eddict.acting.policy import Policy, PolicyInput
from eddict.acting.random_actions import RandomActions
from eddict.exploring.code_graph import GraphSnapshot
from eddict.exploring.explorer import Explorer
from eddict.exploring.uniform import Uniform
from eddict.learning.unroll import Array
from eddict.stateful import Stateful

STILL = 0.12  # an option that moves the code by less has stalled


class Plan(NamedTuple):
    """All that is settled about N environments' next option before it starts."""

    restart: np.ndarray  # bool [N]: start a new episode first
    live: np.ndarray  # bool [N]: play at all
    skill: np.ndarray  # [N, ...]; this and the rest are as in `PolicyInput`
    is_random: np.ndarray  # bool [N, T]
    random_action: np.ndarray  # [N, T, ...]
    noise: np.ndarray | None  # [N, T, ...]
    steered: np.ndarray  # bool [N]
    handed_over: np.ndarray | None  # bool [N]
    committed: np.ndarray  # bool [N]: the option is a leg of a trip, with a goal to meet

    def at(self, t: Any, rows: slice = slice(None)) -> PolicyInput:
        now = self.is_random[rows, t], self.random_action[rows, t]
        noise = None if self.noise is None else self.noise[rows, t]
        handed_over = None if self.handed_over is None else self.handed_over[rows]
        explores = self.steered[rows] & ~self.committed[rows]
        return PolicyInput(self.skill[rows], t == 0, t, *now, noise, explores, handed_over)


class Exploration(NamedTuple):
    """How N environments explore."""

    epsilons: np.ndarray  # [N]
    explorer: type[Explorer] = Uniform
    shares: np.ndarray | float = 1.0  # [N]: the explorer's chance of choosing each option
    prior: Callable[[np.random.Generator, int], np.ndarray] | None = None  # by default the method's
    persistence: float = 0.0  # the chance that a skill from the prior is the same as the last
    max_stalls: int = 0  # options in a row that leave the code where it was, before it is `stuck`


class OptionLoop(Stateful):
    """`begin` an option in N environments, play its plan, and `end` it."""

    saved = {
        "rng": "_rng",
        "random_actions": "_random_actions",
        "explorer": "_explorer",
        "drawn": "_drawn",
        "stalls": "_stalls",
    }

    def __init__(self, policy: Policy, exploration: Exploration, rng: np.random.Generator) -> None:
        method, spaces = policy.network.method, policy.network.spaces
        self._policy, self._rng = policy, rng
        self._epsilons, explorer, self._shares, prior, self._persistence, max_stalls = exploration
        self._max_stalls = max_stalls if method.offset_dim else 0
        self._stalls = np.zeros(len(self._epsilons), np.int64) if self._max_stalls else None
        self._prior = prior or method.draw
        self._drawn: np.ndarray | None = None
        if self._persistence:
            self._drawn = self._prior(rng, len(self._epsilons))
        self._random_actions = RandomActions(method, spaces, self._epsilons, rng)
        self._explorer = (explorer if np.any(self._shares) else Uniform)(
            method, len(self._epsilons)
        )
        self.needs_codes = self._explorer.steers or bool(self._max_stalls)

    @property
    def stuck(self) -> np.ndarray | bool:
        """[N]: where no offset moves the agent any more, as when a body lies on its back."""
        return False if self._stalls is None else self._stalls >= self._max_stalls

    def begin(self, restart: np.ndarray, live: np.ndarray) -> Plan:
        rng, explorer, n = self._rng, self._explorer, len(live)
        is_random, random_action = self._random_actions.draw(self._policy.steps, restart)
        explorer.reset(restart)
        steered = np.full(n, explorer.steers)
        if explorer.steers and np.all(self._shares == 1):
            skills = explorer.choose(rng, np.arange(n)).astype(np.float32)
        else:
            skills = self._draw(restart)
            if explorer.steers:
                steered = (rng.random(n) < self._shares) | explorer.committed
                skills[steered] = explorer.choose(rng, np.flatnonzero(steered))
        noise, handed_over = self._policy.sample(rng, self._epsilons)
        committed = steered & explorer.committed
        random = is_random & ~committed[:, None], random_action  # one slip would end a long trip
        return Plan(restart, live, skills, *random, noise, steered, handed_over, committed)

    def end(
        self, plan: Plan, codes: np.ndarray, frames: Array, snapshot: GraphSnapshot | None
    ) -> None:
        """If the loop `needs_codes`, give it the options' [N, T + 1, d] codes and last frames."""
        if snapshot and self._explorer.needs_graph:
            last = np.asarray(frames)[:, -self._policy.network.spaces.stack :]
            self._explorer.locate(
                snapshot.graph, self._policy.encode_all(snapshot.weights, last), last
            )
        attempted = np.ones_like(plan.live) if plan.handed_over is None else ~plan.handed_over
        self._explorer.observe(codes, plan.skill, attempted)
        if self._stalls is not None:
            is_still = attempted & (np.linalg.norm(codes[:, -1] - codes[:, 0], axis=-1) < STILL)
            self._stalls = (self._stalls * ~plan.restart + 1) * is_still

    def _draw(self, restart: np.ndarray) -> np.ndarray:
        skills = self._prior(self._rng, len(restart))
        if self._drawn is not None:
            kept = ~restart & (self._rng.random(len(restart)) < self._persistence)
            kept &= self._stalls is None or self._stalls == 0
            skills[kept] = self._drawn[kept]
            self._drawn = skills.copy()
        return skills
