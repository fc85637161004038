"""Many actors on Ray, feeding one learner."""

import functools
import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import jax
import ray

from eddict.envs.workers.pool import MAX_LOSSES
from eddict.errors import RunError
from eddict.exploring.code_graph import GraphSnapshot
from eddict.learning.packing import pack
from eddict.training.actors import Actors, Experience, LocalActor, Parameters
from eddict.training.cluster.remote_actor import LostError, RemoteActor
from eddict.training.config import Config

QUEUE = 2  # unrolls that an actor may be asked for at once; it then waits for the learner
PATIENCE = 60.0  # the fewest seconds of silence after which an actor counts as hung

logger = logging.getLogger(__name__)


class _PackingActor:
    """A `LocalActor` that fetches each set of parameters once, and packs what it sends."""

    def __init__(self, config: Config, rows: slice, key: int, posted: list[Any]) -> None:
        self._fetched: dict[Any, Any] = {}
        self._actor = LocalActor(config, self._fetch(posted)[0], rows, (key,))

    def collect(self, posted: list[Any]) -> tuple[Experience, float]:
        start = time.monotonic()
        (experience,) = self._actor.collect(*self._fetch(posted))
        return experience._replace(unroll=pack(experience.unroll)), time.monotonic() - start

    def _fetch(self, posted: list[Any]) -> list[Any]:
        """The parameters and the graph's snapshot."""
        known = self._fetched
        self._fetched = {ref: known.get(ref) or _on_device(ray.get(ref)) for ref in posted}
        return [self._fetched[ref] for ref in posted]


def _on_device(sent: Parameters | GraphSnapshot | None) -> Parameters | GraphSnapshot | None:
    return sent and sent._replace(weights=jax.device_put(sent.weights))


class ActorPool(Actors):
    """A round takes as many arrivals as there are actors, from whichever have them.

    So training goes on while an actor is dead or waits for a node, at the same replay ratio.
    Actors run ahead of the learner, so none of their state is saved with it.
    """

    def __init__(
        self, config: Config, parameters: Parameters, is_stopping: Callable[[], bool]
    ) -> None:
        """Returns once an actor is ready."""
        self._config = replace(config, run=replace(config.run, workers=1))
        self._size, self._is_stopping = config.run.actors, is_stopping
        # An unroll is many steps, so an actor's own workers find a hang first.
        self._patience = max(PATIENCE, 2 * config.env.settings.env_timeout)
        self._losses = [0] * self._size
        self._lost_episodes = 0
        self._sent: list[object] = [None, None]
        self._posted = [ray.put(None)] * 2  # in a list, or Ray would fetch them anew for every call
        self._post(parameters, None)
        self._actors = {rank: self._launch(rank) for rank in range(self._size)}  # in turn order
        while not any(actor.is_built for actor in self._actors.values()):
            self._serve(most=self._size)

    def collect(
        self, parameters: Parameters, snapshot: GraphSnapshot | None = None
    ) -> list[Experience]:
        self._post(parameters, snapshot)
        arrived: list[Experience] = []
        while len(arrived) < self._size and not self._is_stopping():
            arrived += self._serve(most=self._size - len(arrived))
        return arrived

    def close(self) -> None:
        for actor in self._actors.values():
            actor.close()

    def _post(self, *news: Parameters | GraphSnapshot | None) -> None:
        for i, new in enumerate(news):
            if new is not self._sent[i]:
                self._sent[i], self._posted[i] = new, ray.put(jax.device_get(new))

    def _launch(self, rank: int) -> RemoteActor:
        # Each gets the whole range of ε, and streams that no predecessor has had.
        rows, key = slice(rank, None, self._size), secrets.randbits(32)
        return RemoteActor(
            functools.partial(_PackingActor, self._config, rows, key), self._posted, cpus=1
        )

    def _serve(self, most: int) -> list[Experience]:
        """Takes the answers that are ready, waiting a moment for the first."""
        ranks = {actor.pending[0]: rank for rank, actor in self._actors.items()}
        ray.wait(list(ranks), timeout=0.5)
        ready, silent = ray.wait(list(ranks), num_returns=len(ranks), timeout=0)
        for rank in map(ranks.__getitem__, silent):
            self._check(rank)
        return [experience for call in ready[:most] for experience in self._take(ranks[call])]

    def _check(self, rank: int) -> None:
        actor = self._actors[rank]
        if actor.is_built and actor.silence > self._patience:
            self._replace(rank, f"It gave no answer for {self._patience:.0f} s.")
        elif actor.silence > PATIENCE:
            _say_waiting(int(ray.cluster_resources().get("CPU", 0)), self._size)

    def _take(self, rank: int) -> list[Experience]:
        actor = self._actors[rank] = self._actors.pop(rank)  # to the back of the line
        try:
            answer = actor.answer()
        except LostError as error:
            self._replace(rank, str(error))
            return []
        while len(actor.pending) < QUEUE:
            actor.call("collect", self._posted)
        if answer is None:
            return []
        experience, seconds = answer
        self._patience = max(self._patience, 10 * seconds)
        self._losses[rank] = 0
        lost, self._lost_episodes = experience.lost + self._lost_episodes, 0
        return [experience._replace(lost=lost)]

    def _replace(self, rank: int, reason: str) -> None:
        self._losses[rank] += 1
        if self._losses[rank] >= MAX_LOSSES:
            raise RunError(f"Ray actor {rank} was lost {MAX_LOSSES} times running. {reason}")
        logger.warning("Ray actor %d is lost, and will be replaced. %s", rank, reason)
        self._lost_episodes += len(range(rank, self._config.actor.envs, self._size))
        self._actors[rank].close()
        self._actors[rank] = self._launch(rank)


@functools.cache
def _say_waiting(cpus: int, actors: int) -> None:
    logger.warning("Some of %d actors wait for a free CPU. The cluster has %d.", actors, cpus)
