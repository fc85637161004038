"""A short trial of a simulator in this process, for estimating what a run will cost."""

import time
from typing import NamedTuple

import numpy as np

from eddict.envs.spec import EnvSpec, Simulator
from eddict.envs.user_code import blaming


class Trial(NamedTuple):
    frames: np.ndarray  # [steps, ...]
    step_seconds: float


def play_at_random(spec: EnvSpec, steps: int) -> Trial:
    assert isinstance(spec.source, Simulator)
    frames = np.empty((steps, *spec.spaces.frame_shape), spec.spaces.dtype)
    actions = np.random.default_rng(0).integers(spec.spaces.num_actions, size=steps).tolist()
    with blaming(spec.settings.env), spec.source.make() as env:
        env.reset(seed=0)
        start = time.perf_counter()
        for frame, action in zip(frames, actions, strict=True):
            seen, _, terminated, truncated, _ = env.step(action)
            frame[:] = seen.reshape(frame.shape)
            if terminated or truncated:
                env.reset()
        seconds = time.perf_counter() - start
    return Trial(frames, seconds / steps)
