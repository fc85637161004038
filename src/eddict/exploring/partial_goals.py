"""The code of a goal that gives only some entries of an observation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eddict.envs.observations import Observations
from eddict.errors import UsageError, unknown

NEIGHBOURS = 256
RIDGE = 1e-4  # for entries that do not vary among the neighbours
MAX_UNEXPLAINED = 0.5  # of the codes' variance


def read_partial_goal(observations: Observations, goal: Any) -> tuple[list[int], np.ndarray] | None:
    """The columns of a frame that `goal` gives, and their values; None for a whole observation.

    A goal environment's `desired_goal`, alone or as a bare array, stands for its `achieved_goal`.
    """
    keys = [entry.path[0] for entry in observations.entries if entry.path]
    if "achieved_goal" in keys and (not isinstance(goal, Mapping) or [*goal] == ["desired_goal"]):
        goal = {"achieved_goal": goal["desired_goal"] if isinstance(goal, Mapping) else goal}
    if not isinstance(goal, Mapping) or not goal or goal.keys() >= set(keys):
        return None
    for key in goal.keys() - set(keys):
        raise unknown("entry of the goal", str(key), map(str, keys))
    given = {e: columns for e, columns in observations.columns.items() if e.path[0] in goal}
    values = Observations(tuple(given)).convert_one(goal)
    return [column for columns in given.values() for column in columns], values


def regress_code(entries: np.ndarray, codes: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """The [d] code at the [k] `goal`, by a linear fit to the nearest [n, k] `entries`."""
    entries = entries.astype(np.float64)
    gaps = (entries - goal) / (entries.std(axis=0) + 1e-9)
    near = np.argsort(np.sum(gaps**2, axis=1))[:NEIGHBOURS]
    centre, mean = gaps[near].mean(axis=0), codes[near].mean(axis=0)
    x, y = gaps[near] - centre, codes[near] - mean
    slopes = x.T @ np.linalg.solve(x @ x.T + RIDGE * len(x) * np.eye(len(x)), y)
    if np.mean((x @ slopes - y) ** 2) > MAX_UNEXPLAINED * codes.var(axis=0).mean():
        raise UsageError("those entries do not tell where a state is on the map; give more of them")
    return (mean - centre @ slopes).astype(np.float32)
