"""Frontier exploration: aim each option at the least-visited part of the map within reach."""

import numpy as np

from eddict.exploring.explorer import Explorer
from eddict.exploring.grid import cell_index
from eddict.learning.method import Method
from eddict.stateful import State

CANDIDATES = 16
POINTS = 8  # looked at along each candidate's way
LENGTH = 1.6  # of an offset: beyond one option's reach, so that it never slows down
FAILED_MISS = 0.75  # an option that ends farther than this from its goal was stopped
PASSING = 0.2  # the chance that we give a cell of letting us through, for each failure at it
# Visits are counted on two grids: the fine one keeps an option off its own track, and the
# coarse one leads out of a region that is used up.
CELL_SIZES = np.array([0.3, 0.7], np.float32)
WEIGHTS = np.array([1.0, 0.2], np.float32)
SLOTS = 2**14  # cells are hashed into this many counters for each grid


class Frontier(Explorer):
    """Remembers, for each of N episodes, where the code has been and where it could not go."""

    saved = {"here": "_here"}

    def __init__(self, method: Method, n: int) -> None:
        super().__init__(method, n)
        self._key = np.r_[0, np.random.default_rng(0).integers(2**20, 2**30, method.offset_dim)]
        self._visits = np.zeros((n, len(CELL_SIZES), SLOTS), np.float32)
        self._failures = np.zeros((n, SLOTS), np.float32)
        self._here = np.zeros((n, method.offset_dim), np.float32)
        self._context = np.zeros(n, np.int64)  # each value has cells of its own

    def reset(self, restart: np.ndarray) -> None:
        self._visits[restart] = self._failures[restart] = self._here[restart] = 0

    def choose(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        """[len(rows), d] offsets, each with the most novelty expected on its way."""
        offsets = rng.standard_normal((len(rows), CANDIDATES, self._here.shape[1]), np.float32)
        offsets *= LENGTH / np.linalg.norm(offsets, axis=-1, keepdims=True)
        here = self._here[rows, None]
        slots = self._slots(_way(here, self.method.goal(here, offsets)), rows)  # [n, C, P, grids]
        row = rows[:, None, None]
        visits = self._visits[row[..., None], np.arange(len(CELL_SIZES)), slots]
        reached = np.cumprod(PASSING ** self._failures[row, slots[..., 0]], axis=-1)
        novelty = 1 / (1 + visits) @ WEIGHTS
        return offsets[np.arange(len(rows)), np.sum(reached * novelty, axis=-1).argmax(1)]

    def observe(self, codes: np.ndarray, offsets: np.ndarray, attempted: np.ndarray) -> None:
        row = np.arange(len(codes))[:, None]
        slots = self._slots(codes)
        # An index that repeats adds once, so these count options, not steps.
        self._visits[row[..., None], np.arange(len(CELL_SIZES)), slots] += 1
        self._here[:] = codes[:, -1]
        goals = self.method.goal(codes[:, 0], offsets)
        failed = attempted & (np.linalg.norm(goals - self._here, axis=-1) > FAILED_MISS)
        self._failures[row[failed], self._slots(_way(self._here, goals))[failed, :, 0]] += 1
        self._failures[row, slots[..., 0]] = 0  # what was reached is no wall

    def state(self) -> State:
        """Only the counters that are not 0, which are few."""
        state = super().state()
        for name, counts in self._counters().items():
            where = np.flatnonzero(counts != 0)
            state[name] = {"where": where, "counts": counts.flat[where]}
        return state

    def restore(self, state: State) -> "Frontier":
        for name, counts in self._counters().items():
            counts.fill(0)
            counts.flat[state[name]["where"]] = state[name]["counts"]
        return super().restore(state)

    def _counters(self) -> dict[str, np.ndarray]:
        return {"visits": self._visits, "failures": self._failures}

    def _has_visited(self, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[len(rows)]: whether these episodes have been in their codes' coarse cells."""
        return np.asarray(self._visits[rows, -1, self._slots(codes, rows)[:, -1]] > 0)

    def _slots(self, codes: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The [n, ..., d] codes of some environments -> [n, ..., grids]."""
        slots = cell_index(codes[..., None, :], CELL_SIZES[:, None], self._key, SLOTS)
        return (slots.T + self._context[rows] % (SLOTS - 1)).T % SLOTS


def _way(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """[..., d] ends -> [..., POINTS, d] even points after `start`, up to `end`."""
    shares = np.arange(1, POINTS + 1, dtype=np.float32)[:, None] / POINTS
    return start[..., None, :] + shares * (end - start)[..., None, :]
