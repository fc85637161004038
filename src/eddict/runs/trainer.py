"""The actor and the learners, advancing a round at a time."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.dither import epsilon_ladder
from eddict.agent import Agent
from eddict.errors import RunError
from eddict.learning.network import Weights
from eddict.runs.config import Config
from eddict.runs.role import Role
from eddict.seeds import Stream

Metrics = dict[str, np.ndarray]


class Trainer:
    """In a round the actor plays one unroll while the learner trains on those before it.

    Neither sees the other's work until the round ends, so timing cannot change the result.
    """

    def __init__(self, config: Config, capacity: int) -> None:
        """Starts the environments and compiles. Each replay holds `capacity` unrolls."""
        settings, seed = config.actor, config.run.seed
        self._config = config
        self._fetch_period = math.ceil(settings.weight_period / settings.option_steps)
        self.rounds = 0
        self.frames = 0

        streams = (Stream.LEARNER, Stream.GUIDE)
        roles = [Role(c, capacity, s.of(seed)) for c, s in zip(config.roles, streams, strict=False)]
        self._own, self._guide = (*roles, None, None)[:2]
        self._thread = ThreadPoolExecutor(1, "learner")
        self._acting_weights = self._fetch()
        self._actor = Actor(
            config.env,
            config.leader,
            epsilon_ladder(settings.epsilon, settings.epsilon_exponent, settings.envs),
            Stream.ACTOR.of(seed),
            config.workers,
            frontier_shares=settings.frontier_share * (settings.explore == "frontier"),
            own_share=config.method.guide.share if config.method.guide else 1.0,
        )
        self._actor.warm_up(self._acting_weights)

    @property
    def updates(self) -> int:
        return self._own.learner.updates if self._own else 0

    def round(self) -> list[Metrics]:
        """Returns the metrics of each update made."""
        learning = self._thread.submit(self._learn)
        rollout = self._actor.collect(self._acting_weights)
        metrics = learning.result()
        if self._own:
            self._own.remember(rollout.unroll)
        if self._guide and rollout.handed_over is not None:
            self._guide.remember(rollout.unroll, ~rollout.handed_over)

        self.frames += int(rollout.unroll.valid.sum()) * self._config.env.action_repeat
        self.rounds += 1
        if self.rounds % self._fetch_period == 0:
            self._acting_weights = self._fetch()
        return metrics

    def agent(self, with_graph: bool = False) -> Agent:
        return self._agent(self._config, self._own, with_graph)

    def trained_guide(self) -> Agent | None:
        return self._agent(self._guide.config, self._guide, True) if self._guide else None

    def close(self) -> None:
        self._actor.close()
        self._thread.shutdown()

    def _learn(self) -> list[Metrics]:
        metrics = []
        for prefix, role in (("", self._own), ("guide_", self._guide)):
            for update in role.learner.catch_up(role.replay) if role else ():
                if not np.isfinite(update["loss"]):
                    where = f"at frame {self.frames:,}"
                    raise RunError(f"the loss is not finite {where}; try a lower learning_rate")
                metrics.append({prefix + name: value for name, value in update.items()})
        return metrics

    def _fetch(self) -> Weights:
        """The newest weights, for `Config.leader`."""
        own = self._own.learner.weights if self._own else {}
        if isinstance(self._config.guide, Agent):
            return {**self._config.guide.weights, "guided": own}
        return {**self._guide.learner.weights, "guided": own} if self._guide else own

    def _agent(self, config: Config, role: Role | None, with_graph: bool) -> Agent:
        return Agent(
            method=config.run.method,
            env=config.env.settings,
            seed=config.run.seed,
            frames=self.frames,
            explore=config.actor.explore if config.method.offset_dim else "uniform",
            interface=config.env.interface,
            policy=config.policy,
            weights=role.learner.average if role else {},
            graph=role.graph() if role and with_graph else None,
        )
