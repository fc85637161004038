"""A first look at a user's environment: its spaces, its faults and its fingerprint.

It runs in a worker, so that a crash or a hang there costs the user's process nothing.
"""

import itertools
import math
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from eddict import user_code, versions
from eddict.envs.actions import read_action_space
from eddict.envs.external.adapter import Adapter, PositionReader
from eddict.envs.external.builder import Builder, PureJaxError, time_limit
from eddict.envs.interface import Interface
from eddict.envs.observations import Observations, read_observation_space
from eddict.envs.snapshots import layers
from eddict.envs.spec import Env
from eddict.envs.trial import Transition, random_play
from eddict.envs.workers.process import seed_globals, starting
from eddict.errors import UsageError

STRETCHES = 16
STRETCH_STEPS = 32
# The first stretches each start an episode, so that two copies whose starts ignore the seed do not
# agree by chance.
_RESETS = range(STRETCH_STEPS, 7 * STRETCH_STEPS, STRETCH_STEPS)
_HOLD = 8  # steps for each action, to get away from the start
_SECONDS = 0.5  # after which no further stretch is begun
_SELDOM, _OFTEN = 0.05, 0.1  # shares of steps on which an entry changes
_PHYSICS = ("mujoco", "dm_control", "Box2D", "ale_py")


class Findings(NamedTuple):
    interface: Interface
    episode_steps: int
    position_size: int
    can_save: bool
    has_action_mask: bool
    fingerprint: tuple[float, ...]
    versions: dict[str, str]
    has_slow_entries: bool


def probe(
    build: Builder, reader: PositionReader | None, saved: Interface | None, stretches: int
) -> Findings | None:
    """Builds two copies, one after the other. Images are read as in a `saved` interface.

    None for a pure-JAX environment, which has to be traced where it will train.
    """
    name = build.settings.env
    with user_code.blaming(name):
        try:
            first = _start(replace(build, takes_jax=False))
        except PureJaxError:
            return None
        with closing(first) as env:
            is_stacked = build.settings.frame_stack > 1
            observations = read_observation_space(env.observation_space, is_stacked)
            if saved and saved.observations.has_the_space_of(observations):
                observations = saved.observations
            interface = Interface(observations, read_action_space(env.action_space))
            adapter = Adapter(name, lambda: first, interface, reader, truth=True)
            play = _play(adapter, interface)
            # What is plainly broken is refused now, before anything is written.
            opening = [next(play), next(play)]
            if adapter.can_save:
                adapter.save_state()
            seen = _stretches(itertools.chain(opening, play), stretches, _SECONDS)
        with closing(_start(build)) as second:
            if _parts(first) & _parts(second):
                raise UsageError(
                    f"{name} gives the same environment object each time, so all the copies in "
                    "training would be one. Make a new one inside the function."
                )
            twin = Adapter(name, lambda: second, interface, reader, truth=True)
            again = _stretches(_play(twin, interface), len(seen), math.inf)
    fingerprint = [stretch.digest for stretch in seen]
    modules = [build.factory.__module__, *(type(layer).__module__ for layer in layers(first))]
    return Findings(
        interface,
        time_limit(first),
        len(opening[0].info.get("position", ())),
        adapter.can_save,
        any("allowed" in t.info for t in opening) or any(stretch.has_mask for stretch in seen),
        tuple(fingerprint) if fingerprint == [stretch.digest for stretch in again] else (),
        versions.of([*modules, *_PHYSICS]),
        _has_slow_entries(seen, observations),
    )


class _Stretch(NamedTuple):
    digest: float
    has_mask: bool
    changes: np.ndarray  # the share of steps on which each entry of the frame changed


def _start(build: Builder) -> Env:
    seed_globals(0)
    with starting():
        return build()


def _play(env: Adapter, interface: Interface) -> Iterator[Transition]:
    return random_play(env, interface.actions.count, _HOLD, _RESETS)


def _stretches(play: Iterator[Transition], most: int, seconds: float) -> list[_Stretch]:
    """Fewer than `most` if the environment fails, which training will report in its turn."""
    stretches: list[_Stretch] = []
    deadline = time.monotonic() + seconds
    with suppress(Exception):
        while len(stretches) < most and time.monotonic() < deadline:
            steps = list(itertools.islice(play, STRETCH_STEPS))
            has_mask, frames = (
                any("allowed" in t.info for t in steps),
                np.array([t.frame for t in steps]),
            )
            changes = np.mean(frames[1:] != frames[:-1], axis=0)
            stretches.append(_Stretch(_digest(steps), has_mask, changes))
    return stretches


def _has_slow_entries(seen: list[_Stretch], observations: Observations) -> bool:
    """By the first stretch alone, since the number of the others depends on the clock."""
    if not seen or len(observations.shape) > 1:
        return False
    changes = seen[0].changes
    numbers = [c for entry, c in observations.columns.items() if not entry.categories]
    return bool(changes.min() < _SELDOM and any(changes[c].max() > _OFTEN for c in numbers))


def _digest(steps: list[Transition]) -> float:
    """A weighted sum, since a hash would tell two machines' rounding apart."""
    rows = [np.hstack([t.frame, t.reward, t.ended, t.info.get("position", ())]) for t in steps]
    values = np.arcsinh(1e3 * np.array(rows, np.float64)).ravel()  # any unit counts alike
    return round(float(values @ np.sin(np.arange(1, len(values) + 1))), 6)


def _parts(env: Any) -> set[int]:
    """The environments that it steps: its own, and any that it holds."""
    held = (value for value in vars(env.unwrapped).values() if isinstance(value, gymnasium.Env))
    return {id(part.unwrapped) for part in (env, *held)}
