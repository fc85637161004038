"""Pictures that a user's environment draws of itself, for a report to show in place of numbers."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from PIL import Image

from eddict.envs.external.adapter import SEEDS
from eddict.envs.spec import Env, EnvSpec
from eddict.envs.workers.link import WorkerLostError, remote
from eddict.envs.workers.process import seed_globals, starting
from eddict.errors import UsageError

if TYPE_CHECKING:
    from eddict.agent import Agent

PICTURES = 100
PERIOD = 6  # steps between them
SIDE = 240  # pixels, at most
COLOURS = 64


class _Camera(gymnasium.Wrapper[Any, Any, Any, Any]):
    """In a worker, since a renderer may crash or hang."""

    def __init__(self, make: Callable[[], Env]) -> None:
        seed_globals(0)
        with starting():
            super().__init__(make())

    def renders(self) -> bool:
        return "rgb_array" in self.metadata.get("render_modes", ())

    def png(self) -> bytes:
        picture = Image.fromarray(np.asarray(self.render(), np.uint8)).convert("RGB")
        picture.thumbnail((SIDE, SIDE), Image.Resampling.BOX)
        picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(file := io.BytesIO(), "png")
        return file.getvalue()


def rendered_states(agent: "Agent", spec: EnvSpec, size: int) -> list[tuple[np.ndarray, bytes]]:
    """Codes with their PNGs, of `size` bytes in all, from states that the agent plays through.

    There are none if the observations are pictures already, or the environment fails to render.
    """
    make = spec.make_rendering_env
    # One of our bodies looks the same wherever it is, and is slow to draw.
    if not (make and spec.needs_worker) or spec.spaces.is_image or spec.has_policy_coverage:
        return []
    with (
        suppress(UsageError, WorkerLostError),
        remote(partial(_Camera, make), spec.settings.env_timeout) as camera,
    ):
        return _play(agent, camera, size) if camera.renders() else []
    return []


def _play(agent: "Agent", camera: Any, size: int) -> list[tuple[np.ndarray, bytes]]:
    player, states = agent.explorer(agent.seed), []
    obs, info = camera.reset(seed=agent.seed % SEEDS)
    for step in range(PICTURES * PERIOD):
        if step % PERIOD == 0:
            if (size := size - len(png := camera.png())) < 0:
                break
            states.append((agent.encode(obs), png))
        obs, _, terminated, truncated, info = camera.step(player(obs, info))
        if terminated or truncated:
            obs, info = camera.reset()
            player.reset()
    return states
