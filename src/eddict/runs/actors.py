"""Where a trainer's experience comes from."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from eddict.acting.actor import Actor
from eddict.acting.dither import epsilon_ladder
from eddict.learning.network import Weights
from eddict.learning.unroll import Unroll
from eddict.runs.config import Config
from eddict.seeds import Stream
from eddict.stateful import State, Stateful


class Release(NamedTuple):
    """Weights for actors to play with."""

    weights: Weights  # for `Config.leader`
    updates: int  # that the learner had made by then


class Experience(NamedTuple):
    """One unroll from each of an actor's environments."""

    unroll: Unroll  # its frames may be packed; a row with no valid step is to be ignored
    handed_over: np.ndarray  # bool [N]: the guided policy played, not the guide
    updates: int  # of the release that played
    lost: int  # episodes that a failure cut short


class Actors(Protocol):
    def collect(self, release: Release) -> list[Experience]:
        """About one unroll for each of the run's environments."""

    def state(self) -> State: ...

    def restore(self, state: State) -> Self: ...

    def close(self) -> None: ...


class LocalActor(Stateful):
    """One actor in this process. By default it has all of the run's environments."""

    kept = ("_actor",)

    def __init__(
        self, config: Config, release: Release, rows: slice = slice(None), key: tuple[int, ...] = ()
    ) -> None:
        """Starts the environments and compiles. Each `key` gives a random stream of its own."""
        settings = config.actor
        self._actor = Actor(
            config.env,
            config.leader,
            epsilon_ladder(settings.epsilon, settings.epsilon_exponent, settings.envs)[rows],
            Stream.ACTOR.of(config.run.seed, *key),
            config.workers,
            frontier_shares=settings.frontier_share * (settings.explore == "frontier"),
            own_share=config.method.guide.share if config.method.guide else 1.0,
        )
        self._actor.warm_up(release.weights)

    def collect(self, release: Release) -> list[Experience]:
        rollout = self._actor.collect(release.weights)
        assert rollout.handed_over is not None
        lost = int(np.sum(rollout.lost))
        return [Experience(rollout.unroll, rollout.handed_over, release.updates, lost)]

    def restore(self, state: State) -> Self:
        return super().restore(state) if state else self  # a cluster's actors leave none

    def close(self) -> None:
        self._actor.close()
