"""Observations and actions, as an environment's users meet them."""

from dataclasses import dataclass

from eddict.envs.actions import Actions
from eddict.envs.observations import Observations


@dataclass(frozen=True)
class Interface:
    observations: Observations
    actions: Actions

    def __str__(self) -> str:
        left_out = (f"{name} left out, as it is text" for name in self.observations.left_out)
        parts = [*map(str, self.observations.entries), *left_out, f"{self.actions.count} actions"]
        return ", ".join(parts)
