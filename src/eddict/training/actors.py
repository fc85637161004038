"""Where a trainer's experience comes from."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.options import Exploration
from eddict.acting.random_actions import epsilon_ladder
from eddict.exploring.code_graph import GraphSnapshot
from eddict.learning.network import Weights
from eddict.learning.unroll import Unroll
from eddict.seeds import Stream
from eddict.stateful import State, Stateful
from eddict.training.config import Config


class Parameters(NamedTuple):
    """Weights for actors to play with."""

    weights: Weights  # for `Config.behaviour_policy`
    updates: int  # that the learner had made by then


class Experience(NamedTuple):
    """One unroll from each of an actor's environments."""

    unroll: Unroll  # its frames may be packed; a row with no valid step is to be ignored
    envs: np.ndarray  # int [N]: which of the run's environments these are
    handed_over: np.ndarray | None  # as in `Plan`
    updates: int  # behind the parameters that played
    lost: int  # episodes that a failure cut short
    rooms: np.ndarray  # int [k]: those that it was in, for the log alone


class Actors(Stateful, ABC):
    @abstractmethod
    def collect(
        self, parameters: Parameters, snapshot: GraphSnapshot | None = None
    ) -> list[Experience]:
        """About one unroll for each of the run's environments."""

    @abstractmethod
    def close(self) -> None: ...


class LocalActor(Actors):
    """One actor in this process. By default it has all of the run's environments."""

    saved = {"actor": "_actor"}

    def __init__(
        self,
        config: Config,
        parameters: Parameters,
        rows: slice = slice(None),
        key: tuple[int, ...] = (),
    ) -> None:
        """Starts the environments and compiles. Each `key` gives a random stream of its own."""
        settings = config.actor
        epsilons = epsilon_ladder(settings.epsilon, settings.epsilon_exponent, settings.envs)[rows]
        exploration = Exploration(
            epsilons,
            config.explorer,
            settings.frontier_share,
            persistence=settings.skill_persistence,
            max_stalls=settings.max_stalls,
        )
        seed = Stream.ACTOR.of(config.run.seed, *key)
        self._actor = Actor(config.env, config.behaviour_policy, exploration, seed, config.workers)
        self._envs, self._read_room = np.arange(settings.envs)[rows], config.env.read_room
        self._actor.warm_up(parameters.weights)

    def collect(
        self, parameters: Parameters, snapshot: GraphSnapshot | None = None
    ) -> list[Experience]:
        rollout = self._actor.collect(parameters.weights, snapshot)
        unroll, lost, rooms = rollout.unroll, int(np.sum(rollout.lost)), np.zeros(0, int)
        if self._read_room:
            rooms = np.unique(self._read_room(np.asarray(unroll.frames))[:, :-1][unroll.valid])
        return [
            Experience(
                unroll, self._envs, rollout.plan.handed_over, parameters.updates, lost, rooms
            )
        ]

    def restore(self, state: State) -> Self:
        return super().restore(state) if state else self  # a cluster's actors leave none

    def close(self) -> None:
        self._actor.close()
