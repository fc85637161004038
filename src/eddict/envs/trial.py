"""Short trials of seeded, random play."""

import functools
import math
import time
from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

import numpy as np

from eddict.envs.actions import obey_mask
from eddict.envs.spec import Env, EnvSpec, Spaces
from eddict.envs.workers.link import call_in_worker
from eddict.envs.workers.process import beat, seed_globals, starting


class Transition(NamedTuple):
    """What a step gave, or with no reward what a reset gave."""

    frame: np.ndarray
    reward: float
    ended: bool
    info: dict[str, Any]


class Trial(NamedTuple):
    frames: np.ndarray  # [steps, ...]
    step_seconds: float


def random_play(
    env: Env, num_actions: int, hold: int = 1, resets: Container[int] = ()
) -> Iterator[Transition]:
    """Without end. Each action is held for `hold` steps, and episodes also restart at `resets`."""
    rng = np.random.default_rng(0)
    seed_globals(0)
    with starting():
        frame, info = env.reset(seed=0)
    now = Transition(frame, 0.0, False, info)
    t = 0
    while True:
        yield now
        if t % hold == 0:  # saved fingerprints depend on these draws, which must never change
            action = int(rng.random() * num_actions)
        if now.ended or t + 1 in resets:
            frame, info = env.reset()
            now = Transition(frame, 0.0, False, info)
        else:
            legal = obey_mask(action, now.info["allowed"], rng) if "allowed" in now.info else action
            frame, reward, terminated, truncated, info = env.step(int(legal))
            now = Transition(frame, float(reward), terminated or truncated, info)
        t += 1
        beat()


def play_at_random(spec: EnvSpec, steps: int, seconds: float = math.inf) -> Trial:
    """Up to `steps` steps, within about `seconds`."""
    play = functools.partial(_trial, spec.simulator.make, spec.spaces, steps, seconds)
    return call_in_worker(play, spec.settings.env_timeout) if spec.needs_worker else play()


def _trial(make: Callable[[], Env], spaces: Spaces, steps: int, seconds: float) -> Trial:
    frames: list[np.ndarray] = []
    seed_globals(0)
    with starting():
        env = make()
    with env:
        play = random_play(env, spaces.num_actions)
        next(play)  # the first reset is not timed
        start = time.perf_counter()
        while len(frames) < steps and time.perf_counter() - start < seconds:
            frames.append(next(play).frame.reshape(spaces.frame_shape))
        spent = time.perf_counter() - start
    return Trial(np.array(frames), spent / len(frames))
