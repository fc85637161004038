"""A video of a trained agent."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from eddict.agent import SEED, Agent
from eddict.envs.screens import extent_of
from eddict.envs.spec import EnvSpec
from eddict.errors import UsageError
from eddict.exploring.explorer import Explorer
from eddict.learning.method import Method
from eddict.reporting.destination import StrPath, choose_file, write_file
from eddict.reporting.encoders import ENCODERS, MARK
from eddict.reporting.recording import record
from eddict.reporting.video_frames import chart_of, stills
from eddict.reporting.window import show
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
    window: bool = False,
    **env_settings: Any,
) -> Path | None:
    """Films an agent as it explores, beside its path and its goal in code space.

    Args:
        run: the folder of a run, or of an agent.
        out: a `.gif` or an `.mp4`; by default `video.gif` in that folder, or here for an agent
            from the package. It is returned.
        steps: how many to film. A new episode starts whenever one ends.
        seed: by default the run's.
        explore: an explorer; by default the run's.
        method: the run's, if that is your own code.
        window: write no file, but play in a window until it is closed, anew after each `steps`.
        **env_settings: as for `Agent.evaluate`.
    """
    if not 1 <= steps <= MAX_STEPS:
        raise UsageError(f"steps must be from 1 to {MAX_STEPS:,}, not {steps}")
    agent = load(run, method)
    seed = SEED.read(agent.seed if seed is None else seed)
    if window:
        if out is not None:
            raise UsageError("a window writes no file; give either window or out")
        spec = agent.specify(**env_settings)
        takes = (_film(agent, spec, explore, steps, s) for s in itertools.count(seed))
        show(f"{agent.method} on {agent.env.env}", itertools.chain.from_iterable(takes))
        return None
    usual = Path(run if Path(run).expanduser().exists() else "", "video.gif")
    file = choose_file(usual if out is None else out, list(ENCODERS), [MARK])
    film = _film(agent, agent.specify(**env_settings), explore, steps, seed)
    write_file(file, ENCODERS[file.suffix.lower()](film))
    return file


def _film(
    agent: Agent, spec: EnvSpec, explore: str | type[Explorer] | None, steps: int, seed: int
) -> Iterator[Image.Image]:
    moments = record(agent, spec, agent.explorer(seed, explore, spec.eval_epsilon), steps, seed)
    extent = extent_of(spec)
    y_is_up = extent is None or extent.top > extent.bottom
    chart = chart_of(moments, agent.graph.nodes if agent.graph else None, y_is_up)
    return stills(moments, chart)
