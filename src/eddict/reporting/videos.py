"""A video of a trained agent."""

from pathlib import Path
from typing import Any

from eddict.agent import SEED
from eddict.envs.screens import extent_of
from eddict.errors import UsageError
from eddict.exploring.explorer import Explorer
from eddict.learning.method import Method
from eddict.reporting.destination import StrPath, choose_file, write_file
from eddict.reporting.encoders import ENCODERS, MARK
from eddict.reporting.recording import record
from eddict.reporting.video_frames import chart_of, stills
from eddict.store.loading import load

MAX_STEPS = 5000  # every frame is held in memory


def video(
    run: StrPath,
    out: StrPath | None = None,
    *,
    steps: int = 400,
    seed: int | None = None,
    explore: str | type[Explorer] | None = None,
    method: str | type[Method] | None = None,
    **env_settings: Any,
) -> Path:
    """Films an agent as it explores, beside its path and its goal in code space.

    Args:
        run: the folder of a run, or of an agent.
        out: a `.gif` or an `.mp4`; by default `video.gif` in that folder, or here for an agent
            from the package. It is returned.
        steps: how many to film. A new episode starts whenever one ends.
        seed: by default the run's.
        explore: an explorer; by default the run's.
        method: the run's, if that is your own code.
        **env_settings: as for `Agent.evaluate`.
    """
    if not 1 <= steps <= MAX_STEPS:
        raise UsageError(f"steps must be from 1 to {MAX_STEPS:,}, not {steps}")
    agent = load(run, method)
    seed = SEED.read(agent.seed if seed is None else seed)
    usual = Path(run if Path(run).expanduser().exists() else "", "video.gif")
    file = choose_file(usual if out is None else out, list(ENCODERS), [MARK])
    spec = agent.specify(**env_settings)
    moments = record(agent, spec, agent.explorer(seed, explore, spec.eval_epsilon), steps, seed)
    extent = extent_of(spec)
    y_is_up = extent is None or extent.top > extent.bottom
    chart = chart_of(moments, agent.graph.nodes if agent.graph else None, y_is_up)
    write_file(file, ENCODERS[file.suffix.lower()](stills(moments, chart)))
    return file
