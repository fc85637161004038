"""The evaluator: whole episodes in environments of its own, scored against the truth."""

import functools
import math
from typing import TypeVar

import jax
import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.driver import Rollout
from eddict.acting.evaluation import Episode, Evaluation, Map, Options
from eddict.acting.policy import Policy
from eddict.envs.spec import EnvSpec, Simulator
from eddict.learning.network import Weights
from eddict.learning.offsets import draw_offsets

ENVS = 10
ENDLESS_STEPS = 1000  # the length of an episode where the environment has no end of its own
PROBES = 4096  # states drawn over a built-in world, for the read-outs

Columns = TypeVar("Columns", Map, Options)


class Evaluator:
    def __init__(
        self, spec: EnvSpec, policy: Policy, seed: np.random.SeedSequence, workers: int
    ) -> None:
        self._spec, self._policy, self._method = spec, policy, policy.network.method
        actor_seed, probe_seed = seed.spawn(2)
        self._rng = np.random.default_rng(probe_seed)
        # Code error is defined on uniform offsets, however the method was trained.
        dim = self._method.offset_dim
        draw = functools.partial(draw_offsets, dim=dim) if dim else None
        epsilons = np.full(ENVS, spec.eval_epsilon)
        self._actor = Actor(spec, policy, epsilons, actor_seed, workers, truth=True, draw=draw)

    def evaluate(self, weights: Weights, episodes: int, max_rounds: float = math.inf) -> Evaluation:
        """Plays a fixed number of episodes in each environment; the first to end would be short.

        After `max_rounds` unrolls it gives up, and reports no episodes rather than the short ones.
        """
        remaining = np.bincount(np.arange(episodes) % ENVS, minlength=ENVS)
        restart = remaining > 0
        playing = [Episode() for _ in range(ENVS)]
        finished: list[Episode] = []
        options: list[Options] = []
        visits: list[Map] = []
        frames = rounds = 0
        while remaining.any() and rounds < max_rounds:
            rounds += 1
            live = remaining > 0
            rollout = self._actor.play(weights, restart, live)
            frames += int(rollout.unroll.valid.sum()) * self._spec.action_repeat
            if (codes := self._encode(weights, rollout.unroll.frames)) is not None:
                options += self._options(rollout, codes)
                visits += self._visits(rollout, codes)
            restart = np.zeros(ENVS, bool)
            for i in np.flatnonzero(live).tolist():
                playing[i].extend(rollout, i)
                if rollout.ended[i] or (self._spec.endless and playing[i].steps >= ENDLESS_STEPS):
                    finished.append(playing[i])
                    playing[i] = Episode()
                    remaining[i] -= 1
                    restart[i] = remaining[i] > 0

        if self._spec.endless and options:
            options = self._options_from_starts(weights, rounds)
            rounds *= 2
        cells = set().union(*(episode.cells for episode in finished + playing))
        return Evaluation(
            frames,
            rounds,
            episodes=[] if remaining.any() else finished,
            cells=cells or None,
            options=_join(options),
            map=_join(visits) if isinstance(self._spec.source, Simulator) else self._probe(weights),
        )

    def close(self) -> None:
        self._actor.close()

    def _encode(self, weights: Weights, frames: np.ndarray) -> np.ndarray | None:
        codes = self._policy.encode(weights, frames)
        return None if codes is None else np.asarray(codes)

    def _options(self, rollout: Rollout, codes: np.ndarray) -> list[Options]:
        if not self._method.offset_dim:
            return []
        played = rollout.unroll.valid[:, 0]
        goals = self._method.goal(codes[:, 0], rollout.draw)
        return [Options(goals[played], rollout.unroll.at_end(codes)[played])]

    def _options_from_starts(self, weights: Weights, rounds: int) -> list[Options]:
        """With no resets the agent drifts to the walls, so the demo scores first options only."""
        every = np.ones(ENVS, bool)
        rollouts = (self._actor.play(weights, every, every) for _ in range(rounds))
        return [
            option
            for rollout in rollouts
            for option in self._options(
                rollout, np.asarray(self._policy.encode(weights, rollout.unroll.frames))
            )
        ]

    def _visits(self, rollout: Rollout, codes: np.ndarray) -> list[Map]:
        if rollout.truth is None:
            return []
        valid = rollout.unroll.valid
        # Neighbouring steps are nearly the same state, so hold out whole options.
        fit = np.broadcast_to(self._rng.random((ENVS, 1)) < 0.5, valid.shape)
        columns = (codes, rollout.truth.position, rollout.truth.distractor)
        return [Map._make([*(column[:, 1:][valid] for column in columns), fit[valid]])]

    def _probe(self, weights: Weights) -> Map | None:
        """A built-in world's map is judged everywhere, not only where the agent likes to go."""
        world = self._spec.source
        assert not isinstance(world, Simulator)
        states = world.scatter(self._rng, PROBES)
        if (codes := self._encode(weights, states[:, None])) is None:
            return None
        _, position, distractor = world.truth(states)
        return Map(codes[:, 0], position, distractor, fit=np.arange(PROBES) % 2 == 0)


def _join(pieces: list[Columns]) -> Columns | None:
    return jax.tree.map(lambda *xs: np.concatenate(xs), *pieces) if pieces else None
