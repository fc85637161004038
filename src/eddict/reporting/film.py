"""A video of a trained agent."""

import dataclasses
from pathlib import Path
from typing import Any

from eddict.agent import Agent
from eddict.envs import user_code
from eddict.envs.catalog import specify
from eddict.envs.screens import extent_of
from eddict.envs.spec import EnvSettings, EnvSpec
from eddict.errors import UsageError, unknown
from eddict.learning.method import Method
from eddict.reporting.destination import StrPath, choose_file, write_file
from eddict.reporting.encoders import ENCODERS, MARK
from eddict.reporting.stills import chart_of, stills
from eddict.reporting.take import record
from eddict.runs.store import load
from eddict.settings import describe

MAX_STEPS = 5000  # every frame is held in memory


def video(
    run: StrPath,
    out: StrPath | None = None,
    *,
    steps: int = 400,
    seed: int | None = None,
    explore: str | None = None,
    method: str | type[Method] | None = None,
    **env_settings: Any,
) -> Path:
    """Films an agent as it explores, beside its path and its goal in code space.

    Args:
        run: the folder of a run, or of an agent.
        out: a `.gif` or an `.mp4`; by default `video.gif` in that folder. It is returned.
        steps: how many to film. A new episode starts whenever one ends.
        seed: by default the run's.
        explore: `"uniform"` or `"frontier"`; by default the run's.
        method: the run's, if that is your own code.
        **env_settings: as for `Agent.evaluate`.
    """
    if not 1 <= steps <= MAX_STEPS:
        raise UsageError(f"steps must be from 1 to {MAX_STEPS:,}, not {steps}")
    agent = load(run, method)
    if (seed := agent.seed if seed is None else seed) < 0:
        raise UsageError(f"seed must be at least 0, not {seed}")
    file = choose_file(Path(run, "video.gif") if out is None else out, list(ENCODERS), [MARK])
    spec = _specify(agent, env_settings)
    moments = record(agent, spec, agent.explorer(seed, explore, spec.eval_epsilon), steps, seed)
    extent = extent_of(spec)
    y_is_up = extent is None or extent.top > extent.bottom
    chart = chart_of(moments, agent.graph.nodes if agent.graph else None, y_is_up)
    write_file(file, ENCODERS[file.suffix.lower()](stills(moments, chart)))
    return file


def _specify(agent: Agent, env_settings: dict[str, Any]) -> EnvSpec:
    for name in env_settings.keys() - describe(EnvSettings).keys():
        raise unknown("setting", name, describe(EnvSettings))
    saved = dataclasses.asdict(agent.env)
    user_code.refuse_saved(saved, given=env_settings)
    spec = specify(saved | env_settings)
    if spec.interface != agent.interface:
        raise UsageError(f"{spec.settings.env} has other spaces than the agent was trained on")
    return spec
