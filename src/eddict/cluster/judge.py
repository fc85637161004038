"""Evaluation beside the actors, while training goes on."""

import functools
import logging
from dataclasses import replace
from typing import Self

import jax

from eddict.cluster.tenant import LostError, Tenant
from eddict.runs.config import Config
from eddict.runs.judge import LocalJudge, Request, Verdict
from eddict.stateful import State

logger = logging.getLogger(__name__)


class RemoteJudge:
    def __init__(self, config: Config) -> None:
        self._config = replace(config, run=replace(config.run, workers=1))
        self._tenant: Tenant | None = None

    def consult(self, request: Request) -> Verdict | None:
        # It reserves no CPU, so that a cluster which the actors fill still has room for it.
        self._tenant = self._tenant or Tenant(functools.partial(LocalJudge, self._config), cpus=0)
        if not self._tenant.pending:
            self._tenant.call("consult", jax.device_get(request))
        try:
            return self._tenant.answer() if self._tenant.has_answer() else None
        except LostError as error:
            logger.warning("The evaluator is lost, and will be replaced. %s", error)
            self.close()
            return None

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> Self:
        return self

    def close(self) -> None:
        if self._tenant:
            self._tenant.close()
        self._tenant = None
