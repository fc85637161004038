"""The evaluator: whole episodes in environments of its own, scored against the truth."""

import functools
import math

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.driver import Rollout
from eddict.acting.evaluation import Episode, Evaluation, Options
from eddict.acting.options import Exploration
from eddict.acting.policy import Policy
from eddict.acting.recorder import Recorder, join
from eddict.envs.spec import EnvSpec
from eddict.envs.workers.pool import MAX_LOSSES
from eddict.errors import RunError
from eddict.exploring.code_graph import GraphSnapshot
from eddict.exploring.explorer import Explorer
from eddict.exploring.uniform import Uniform
from eddict.learning.network import Weights
from eddict.learning.offsets import draw_offsets
from eddict.stateful import Stateful

ENVS = 10
MAX_COPIES = 2 * ENVS
ENDLESS_STEPS = 1000  # the length of an episode where the environment has no end of its own
SCATTERED = 2048  # states drawn over a built-in world, for the read-outs


class Evaluator(Stateful):
    """Coverage and return come from the first environments, code error from the last.

    These are the same ones, unless their options would not do for code error. That is defined
    on uniform offsets, and in a world with no resets on first options only, since the agent
    drifts to the walls.
    """

    saved = {"rng": "_rng", "actor": "_actor"}

    def __init__(
        self,
        spec: EnvSpec,
        policy: Policy,
        seed: np.random.SeedSequence,
        workers: int,
        episodes: int,
        explorer: type[Explorer] = Uniform,
        copies: int = MAX_COPIES,
    ) -> None:
        """It makes at most `copies` of a user's environment, or one for each of its two uses."""
        self._spec, self._policy, self._method = spec, policy, policy.network.method
        actor_seed, own_seed = seed.spawn(2)
        self._rng = np.random.default_rng(own_seed)
        self._scattered = spec.scatter(self._rng, SCATTERED) if spec.scatter else None
        dim = self._method.offset_dim
        uses = 2 if dim and (explorer.steers or spec.endless) else 1
        self._envs = min(max(copies // uses, 1), ENVS) if spec.needs_worker else ENVS
        n = uses * self._envs
        self._explores = np.arange(n) < self._envs
        prior = functools.partial(draw_offsets, dim=dim) if dim else None
        exploration = Exploration(np.full(n, spec.eval_epsilon), explorer, self._explores, prior)
        shares = np.bincount(np.arange(episodes) % self._envs, minlength=self._envs)
        self._episodes, self._shares = episodes, np.resize(shares, n)
        used = self._shares > 0
        self._actor = Actor(spec, policy, exploration, actor_seed, workers, truth=True, used=used)

    def evaluate(
        self, weights: Weights, max_rounds: float = math.inf, snapshot: GraphSnapshot | None = None
    ) -> Evaluation:
        """Plays a fixed number of episodes in each environment; the first to end would be short.

        After `max_rounds` unrolls it gives up, and reports no episodes rather than the short ones.
        """
        explores, endless = self._explores, self._spec.endless
        remaining = self._shares.copy()
        losses, restarted = np.zeros(len(explores), int), 0  # since each last ended an episode
        restart = remaining > 0
        playing = [Episode() for _ in explores]
        finished: list[Episode] = []
        options: list[Options] = []
        recorder = Recorder(self._spec, explores, self._rng)
        rounds = 0
        while remaining.any() and rounds < max_rounds:
            rounds += 1
            live = remaining > 0
            rollout = self._actor.play(weights, restart, live, snapshot)
            if rollout.codes is not None:
                options += self._options(rollout, rollout.codes)
            recorder.add(rollout)
            restart = live & ~explores & endless
            for i in np.flatnonzero(rollout.lost).tolist():  # half an episode must not count
                playing[i], restart[i], live[i] = Episode(), True, False
                losses[i], restarted = losses[i] + 1, restarted + 1
            if losses.max() >= MAX_LOSSES:
                raise RunError(
                    f"the evaluation cannot finish an episode of {self._spec.settings.env}: its "
                    f"worker died or hung in {MAX_LOSSES} in a row"
                )
            for i in np.flatnonzero(live).tolist():
                playing[i].extend(rollout, i)
                if rollout.ended[i] or (endless and playing[i].steps >= ENDLESS_STEPS):
                    finished += [playing[i]] if explores[i] else []
                    playing[i], losses[i] = Episode(), 0
                    remaining[i] -= 1
                    restart[i] = remaining[i] > 0

        if self._scattered:
            frames, truth = self._scattered
            codes = self._policy.encode(weights, frames[:, None])
            recorder.scatter(frames, truth, None if codes is None else np.asarray(codes)[:, 0])
        played = finished + playing[: self._envs]
        return Evaluation(
            frames=sum(episode.steps for episode in played) * self._spec.action_repeat,
            rounds=rounds,
            has_rooms=self._spec.has_rooms,
            episodes=finished if len(finished) == self._episodes else [],
            cells=set().union(*(episode.cells for episode in played)) or None,
            options=join(options),
            map=recorder.map(),
            track=recorder.track(),
            snapshots=recorder.snapshots(),
            restarted_episodes=restarted,
        )

    def close(self) -> None:
        self._actor.close()

    def _options(self, rollout: Rollout, codes: np.ndarray) -> list[Options]:
        if not self._method.offset_dim:
            return []
        scored = rollout.unroll.valid[:, 0] & self._explores[::-1]
        goals = self._method.goal(codes[:, 0], rollout.plan.skill)
        return [Options(goals[scored], rollout.unroll.at_end(codes)[scored])]
