"""Evaluation beside the actors, while training goes on."""

import functools
import logging
from dataclasses import replace

import jax

from eddict.training.cluster.remote_actor import LostError, RemoteActor
from eddict.training.config import Config
from eddict.training.evaluators import LocalEvaluator, PeriodicEvaluator, Request, Result

logger = logging.getLogger(__name__)


class RemoteEvaluator(PeriodicEvaluator):
    def __init__(self, config: Config) -> None:
        self._config = replace(config, run=replace(config.run, workers=1))
        self._remote: RemoteActor | None = None

    def evaluate(self, request: Request) -> Result | None:
        # It reserves no CPU, so that a cluster which the actors fill still has room for it.
        self._remote = self._remote or RemoteActor(
            functools.partial(LocalEvaluator, self._config), cpus=0
        )
        if not self._remote.pending:
            self._remote.call("evaluate", jax.device_get(request))
        try:
            return self._remote.answer() if self._remote.has_answer() else None
        except LostError as error:
            logger.warning("The evaluator is lost, and will be replaced. %s", error)
            self.close()
            return None

    def close(self) -> None:
        if self._remote:
            self._remote.close()
        self._remote = None
