"""Whether one observation tells where the agent is, which any map of it depends on."""

import functools
import itertools
import time
from collections.abc import Callable

import numpy as np

from eddict.envs.spec import Env, EnvSpec
from eddict.envs.trial import random_play
from eddict.envs.workers.link import call_in_worker
from eddict.envs.workers.process import seed_globals, starting

ENOUGH = 0.7  # a lower R² means that it does not
EPISODES, EPISODE_STEPS, HOLD = 40, 100, 8
SECONDS = 3.0
MAX_INPUTS = 512  # more are projected at random
ADVICE = "Add the position to the observation or, if it shows in motion, raise frame_stack."


def observed_position_r2(spec: EnvSpec) -> float | None:
    """The R² of the best simple read-out of the position from an observation, in random play.

    None where that is unknown, or where we have made the environment and know it to be seen.
    """
    if not (spec.settings.position and spec.simulator.position_size):
        return None
    play = functools.partial(_play, spec.simulator.make, spec.spaces.num_actions)
    played = call_in_worker(play, spec.settings.env_timeout) if spec.needs_worker else play()
    return read_out_r2(*played)


def read_out_r2(inputs: np.ndarray, position: np.ndarray, episode: np.ndarray) -> float | None:
    """A linear one or the nearest neighbour, fitted on even episodes and scored on odd ones."""
    fit = episode % 2 == 0
    if fit.all() or not (variance := position[~fit].var(axis=0).sum()):
        return None
    x = inputs - inputs.mean(axis=0)
    x /= np.maximum(x.std(axis=0), 1e-20)
    if x.shape[1] > MAX_INPUTS:
        x = x @ np.random.default_rng(0).standard_normal((x.shape[1], MAX_INPUTS), np.float32)
    x = np.column_stack([x / (x.std() or 1), np.ones(len(x))])
    linear = np.linalg.solve(x[fit].T @ x[fit] + np.eye(x.shape[1]), x[fit].T @ position[fit])
    nearest = (2 * x[~fit] @ x[fit].T - np.sum(x[fit] ** 2, axis=1)).argmax(axis=1)
    guesses = x[~fit] @ linear, position[fit][nearest]
    error = min(np.sum((guess - position[~fit]) ** 2, axis=1).mean() for guess in guesses)
    return float(1 - error / variance)


def _play(make: Callable[..., Env], num_actions: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    seed_globals(0)
    with starting():
        env = make(truth=True)
    steps = EPISODES * EPISODE_STEPS
    with env:
        play = random_play(env, num_actions, HOLD, range(0, steps, EPISODE_STEPS))
        seen, deadline = [next(play)], time.monotonic() + SECONDS
        seen += itertools.takewhile(
            lambda _: time.monotonic() < deadline, itertools.islice(play, steps - 1)
        )
    frames = np.array([step.frame.ravel() for step in seen], np.float32)
    ends = np.array([step.ended for step in seen])
    episode = np.arange(len(seen)) // EPISODE_STEPS + np.cumsum(ends) - ends
    return frames, np.array([step.info["position"] for step in seen]), episode
