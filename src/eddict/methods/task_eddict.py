"""Exploring for a task with EDDICT: appendix A of the paper."""

from dataclasses import dataclass
from typing import Literal

from eddict.learning.method import Guide
from eddict.methods.task import TaskMethod
from eddict.settings import setting


@dataclass(frozen=True)
class TaskEddict(TaskMethod):
    """Each option is played, at random, by the task's policy or by EDDICT's."""

    guide_share: float = setting(0.5, "EDDICT's chance of playing each option", 0, 1)
    guide_method: Literal["eddict", "scout"] = setting("eddict", "the guide to train")
    guide_agent: str = setting("", "a trained run to explore with, instead of training one")

    presets = {**TaskMethod.presets, "fast": {**TaskMethod.presets["fast"], "frontier_share": 0.9}}

    @property
    def guide(self) -> Guide:
        return Guide(self.guide_method, self.guide_share, self.guide_agent)
