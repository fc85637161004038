"""The actors and the learners, advancing a round at a time."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from eddict.agent import Agent
from eddict.envs.spec import ROOMS
from eddict.errors import RunError
from eddict.exploring.code_graph import GraphSnapshot
from eddict.learning.network import Weights
from eddict.learning.replay import Replay
from eddict.seeds import Stream
from eddict.stateful import State, Stateful
from eddict.training.actors import Actors, Experience, LocalActor, Parameters
from eddict.training.config import Config
from eddict.training.replay_learner import ReplayLearner

Metrics = dict[str, np.ndarray | float]


class Trainer(Stateful):
    """In a round the actors play one unroll while the learner trains on those before it.

    Neither sees the other's work until the round ends, so timing cannot change the result.
    """

    saved = {
        "rounds": "rounds",
        "frames": "frames",
        "lost_episodes": "lost_episodes",
        "rooms": "rooms",
        "parameters": "_parameters",
        "own": "_own",
        "guide": "_guide",
        "actors": "_actors",
    }

    def __init__(
        self,
        config: Config,
        capacity: int,
        start_actors: Callable[[Config, Parameters], Actors] = LocalActor,
    ) -> None:
        """Starts the environments and compiles. Each replay holds `capacity` unrolls."""
        settings, seed = config.actor, config.run.seed
        self._config = config
        self._fetch_period = math.ceil(settings.weight_period / settings.option_steps)
        self.rounds = 0
        self.frames = 0
        self.lost_episodes = 0
        self.rooms = np.zeros(ROOMS, bool)  # which ones training has been in

        streams = (Stream.LEARNER, Stream.GUIDE)
        trained = [
            ReplayLearner(c, capacity, s.of(seed))
            for c, s in zip(config.trained, streams, strict=False)
        ]
        self._own, self._guide = (*trained, None, None)[:2]
        self._saved_snapshot = None
        if isinstance(guide := config.guide, Agent) and guide.graph and config.explorer.needs_graph:
            self._saved_snapshot = GraphSnapshot(guide.graph, guide.weights)
        self._thread = ThreadPoolExecutor(1, "learner")
        self._arrived: list[Experience] = []  # and not yet in replay
        self._parameters = self._fetch()
        self._actors = start_actors(config, self._parameters)

    @property
    def updates(self) -> int:
        return self._own.updates if self._own else 0

    @property
    def weights(self) -> Weights:
        """Those of `agent()`."""
        return self._own.average if self._own else {}

    @property
    def snapshot(self) -> GraphSnapshot | None:
        """Of the graph that the explorer uses."""
        player = self._guide or self._own
        return player.keeper.snapshot if player and player.keeper else self._saved_snapshot

    def round(self) -> list[Metrics]:
        """Returns the metrics of each update made, and the weight lag of each arrival."""
        snapshot = self.snapshot
        learning = self._thread.submit(self._learn)
        try:
            arrived = self._actors.collect(self._parameters, snapshot)
        except Exception:
            learning.result()  # so that what has been learned can be saved
            raise
        metrics = learning.result()
        self._arrived = arrived
        for experience in arrived:
            self.frames += int(experience.unroll.valid.sum()) * self._config.env.action_repeat
            self.lost_episodes += experience.lost
            self.rooms[experience.rooms] = True
            metrics += [{"weight_lag": self.updates - experience.updates}] if self._own else []
        self.rounds += 1
        if self.rounds % self._fetch_period == 0:
            self._parameters = self._fetch()
        return metrics

    def agent(self, with_graph: bool = False) -> Agent:
        return self._agent(self._config, self._own, with_graph)

    def trained_guide(self, with_graph: bool = True) -> Agent | None:
        return self._agent(self._guide.config, self._guide, with_graph) if self._guide else None

    def replays(self) -> dict[str, Replay]:
        self._remember()
        trained = {"own": self._own, "guide": self._guide}
        return {name: learner.replay for name, learner in trained.items() if learner}

    def state(self) -> State:
        self._remember()
        for learner in filter(None, (self._own, self._guide)):
            if not learner.is_finite():
                raise self._diverged()
        return super().state()

    def close(self) -> None:
        for learner in filter(None, (self._own, self._guide)):
            learner.halted = True
        self._thread.shutdown(wait=False)
        self._actors.close()

    def _remember(self) -> None:
        while self._arrived:
            unroll, envs, handed_over, *_ = self._arrived.pop(0)
            played = unroll.valid[:, 0]
            if self._own:
                self._own.remember(unroll, played, envs)
            if self._guide and handed_over is not None:
                self._guide.remember(unroll, played & ~handed_over, envs)

    def _learn(self) -> list[Metrics]:
        self._remember()  # here, so that the environments do not wait for it
        metrics: list[Metrics] = []
        for prefix, learner in (("", self._own), ("guide_", self._guide)):
            for update in learner.catch_up() if learner else ():
                if not np.isfinite(update["loss"]):
                    raise self._diverged()
                metrics.append({prefix + name: value for name, value in update.items()})
        return metrics

    def _diverged(self) -> RunError:
        return RunError(
            f"the loss is not finite at frame {self.frames:,}; try a lower learning_rate. "
            f"The last good checkpoint is kept."
        )

    def _fetch(self) -> Parameters:
        weights = self._own.weights if self._own else {}
        if isinstance(self._config.guide, Agent):
            weights = {**self._config.guide.weights, "guided": weights}
        elif self._guide:
            weights = {**self._guide.weights, "guided": weights}
        return Parameters(weights, self.updates)

    def _agent(self, config: Config, learner: ReplayLearner | None, with_graph: bool) -> Agent:
        """It has a graph anyway if training keeps one, which then costs little."""
        graph = None
        if learner and learner.keeper and (with_graph or learner.keeper.is_kept):
            self._remember()
            graph = learner.keeper.graph(learner.average)
        return Agent(
            method=config.run.method,
            env=config.env.settings,
            seed=config.run.seed,
            frames=self.frames,
            explore=config.actor.explore if config.method.offset_dim else "uniform",
            interface=config.env.interface,
            policy=config.policy,
            weights=learner.average if learner else {},
            own_explorer=config.explorer,
            graph=graph,
            eval_episodes=config.run.eval_episodes,
        )
