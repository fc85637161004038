"""Reward-free reinforcement learning: learn a map of what an agent can control, then use it."""

import importlib
from typing import TYPE_CHECKING, Any

from eddict.errors import RunError, UsageError

if TYPE_CHECKING:
    from eddict.agent import Agent
    from eddict.envs.catalog import make_env
    from eddict.reporting.export import report
    from eddict.reporting.videos import video
    from eddict.skill_actions import SkillActions
    from eddict.store.loading import load
    from eddict.studies.study import study
    from eddict.training.train import train

__all__ = [
    "Agent",
    "RunError",
    "SkillActions",
    "UsageError",
    "load",
    "make_env",
    "report",
    "study",
    "train",
    "video",
]

# Imported on first use: JAX takes a second to load, and workers and `--help` never need it.
_HOMES = {
    "Agent": "eddict.agent",
    "SkillActions": "eddict.skill_actions",
    "load": "eddict.store.loading",
    "make_env": "eddict.envs.catalog",
    "report": "eddict.reporting.export",
    "study": "eddict.studies.study",
    "train": "eddict.training.train",
    "video": "eddict.reporting.videos",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eddict' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
