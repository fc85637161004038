"""The actor, the replay and the learner, advancing a round at a time."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.dither import epsilon_ladder
from eddict.acting.graph import CodeGraph
from eddict.agent import Agent
from eddict.errors import RunError
from eddict.learning.learner import Learner
from eddict.learning.network import Weights
from eddict.learning.replay import Replay
from eddict.runs.config import Config
from eddict.seeds import Stream

GRAPH_UNROLLS = 8192


class Trainer:
    """In a round the actor plays one unroll while the learner trains on those before it.

    Neither sees the other's work until the round ends, so timing cannot change the result.
    """

    def __init__(self, config: Config, capacity: int) -> None:
        """Starts the environments and compiles. The replay holds `capacity` unrolls."""
        settings, policy, seed = config.actor, config.policy, config.run.seed
        self._config = config
        self._fetch_period = math.ceil(settings.weight_period / settings.option_steps)
        self.rounds = 0
        self.frames = 0

        self._learning: tuple[Learner, Replay] | None = None
        if config.method.learns:
            layout = policy.layout()
            self._learning = (
                Learner(policy.network, config.learner, layout, Stream.LEARNER.of(seed)),
                Replay(layout, capacity, on_device=config.learner.replay_on == "device"),
            )
        self._thread = ThreadPoolExecutor(1, "learner")
        self._acting_weights = self.weights
        epsilons = epsilon_ladder(settings.epsilon, settings.epsilon_exponent, settings.envs)
        share = settings.frontier_share * (settings.explore == "frontier")
        stream = Stream.ACTOR.of(seed)
        self._actor = Actor(config.env, policy, epsilons, stream, config.workers, share)
        self._actor.warm_up(self.weights)

    @property
    def weights(self) -> Weights:
        """The weights to evaluate and save."""
        return self._learning[0].average if self._learning else {}

    @property
    def updates(self) -> int:
        return self._learning[0].updates if self._learning else 0

    def round(self) -> list[dict[str, np.ndarray]]:
        """Returns the metrics of each update made."""
        self.rounds += 1
        if self._learning is None:
            unroll, metrics = self._actor.collect(self._acting_weights), []
        else:
            learner, replay = self._learning
            updates = self._thread.submit(learner.catch_up, replay)
            unroll, metrics = self._actor.collect(self._acting_weights), updates.result()
            replay.add(unroll)
            if self.rounds % self._fetch_period == 0:
                self._acting_weights = learner.weights
        if not all(np.isfinite(update["loss"]) for update in metrics):
            raise RunError(f"the loss is not finite at frame {self.frames:,}; lower learning_rate")

        self.frames += int(unroll.valid.sum()) * self._config.env.action_repeat
        return metrics

    def agent(self, with_graph: bool) -> Agent:
        config = self._config
        return Agent(
            method=config.run.method,
            env=config.env.settings,
            seed=config.run.seed,
            frames=self.frames,
            explore=config.actor.explore,
            interface=config.env.interface,
            policy=config.policy,
            weights=self.weights,
            graph=self._graph() if with_graph else None,
        )

    def _graph(self) -> CodeGraph | None:
        """Codes drift in training, so the graph is made last, from replay and the final map."""
        if not (self._learning and len(self._learning[1]) and self._config.method.offset_dim):
            return None
        replay, policy, size = self._learning[1], self._config.policy, self._config.actor.envs
        batches = math.ceil(min(len(replay), GRAPH_UNROLLS) / size)
        rows = np.linspace(0, len(replay) - 1, batches * size).round().astype(int)
        frames = (replay.rows(batch).frames for batch in rows.reshape(batches, size))
        return CodeGraph.of(
            np.concatenate([np.asarray(policy.encode(self.weights, x)) for x in frames])
        )

    def close(self) -> None:
        self._actor.close()
        self._thread.shutdown()
