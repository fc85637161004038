"""Dabney et al. (2021), "Temporally-Extended ε-Greedy Exploration"."""

import functools
from dataclasses import dataclass

import numpy as np

from eddict.methods.task import TaskMethod
from eddict.settings import setting


@dataclass(frozen=True)
class TaskEz(TaskMethod):
    """A random action is held for n steps in all, with P(n) ∝ 1 / n²."""

    longest_hold: int = setting(10_000, low=1, high=10**6)  # the cap on n; 1 is plain ε-greedy

    def hold_steps(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        totals = _running_totals(self.longest_hold)
        return 1 + np.searchsorted(totals, totals[-1] * rng.random(shape))


@functools.cache
def _running_totals(cap: int) -> np.ndarray:
    return np.cumsum(1 / np.arange(1, cap + 1) ** 2)
