"""A place's context: the entries of an observation that tell rooms, keys or levels apart.

Such an entry changes seldom, and only where the agent passes a certain spot or its code jumps. A
clock changes wherever the agent is. A score may rise at a certain spot too, but it counts one way
through many values, as lives do.
"""

import math

import numpy as np

from eddict.stateful import Stateful

MAX_INPUTS = 1024  # of a larger frame, evenly spaced entries
EVENTS = 64  # the newest changes of each entry, by which it is judged
MAX_RATE = 0.05  # changes a step
MAX_BURSTS = 0.6  # of the unrolls in which an entry changes, those in which it does so again
CHANCE = 0.2  # the share of all pairs of states that are near enough to be at the same spot
# The share of pairs of like changes that must be at the same spot, to join the context and to stay.
AGREEMENT = (0.6, 0.4)
MIN_UNDONE = 0.2  # the share of changes whose reverse was seen, below which an entry is a counter


def context_inputs(observations: np.ndarray, leading: int = 1) -> np.ndarray:
    """[..., stack, *frame] observations with that many `leading` axes -> [..., inputs]."""
    newest = observations[(slice(None),) * leading + (-1,)]
    flat = newest.reshape(*newest.shape[:leading], math.prod(newest.shape[leading:]))
    return flat[..., :: math.ceil(flat.shape[-1] / MAX_INPUTS)].astype(np.float32)


class ContextLearner(Stateful):
    """Watches which inputs change, and where."""

    saved = {
        "steps": "_steps",
        "tallies": "_tallies",
        "logged": "_logged",
        "values": "_values",
        "spots": "_spots",
        "jumped": "_jumped",
        "same_spot": "_same_spot",
        "chosen": "_chosen",
    }

    def __init__(self, inputs: int, dim: int) -> None:
        self._steps = 0
        self._tallies = np.zeros((3, inputs), np.int64)  # changes, unrolls with any, with several
        self._logged = np.zeros(inputs, np.int64)
        self._values = np.zeros((inputs, EVENTS, 2), np.float32)  # before and after
        self._spots = np.zeros((inputs, EVENTS, dim), np.float32)
        self._jumped = np.zeros((inputs, EVENTS), bool)
        self._same_spot = 0.0  # a distance in code space
        self._chosen = np.zeros(inputs, bool)

    def observe(
        self, inputs: np.ndarray, codes: np.ndarray, valid: np.ndarray, jumped: np.ndarray
    ) -> None:
        """[B, T + 1, ...] inputs and codes; [B, T] masks of the steps, and of the code's jumps."""
        changed = (inputs[:, 1:] != inputs[:, :-1]) & valid[..., None]
        changes = changed.sum(1)
        self._steps += int(valid.sum())
        self._tallies += np.sum([changes, changes > 0, changes > 1], axis=1)
        spots = codes[:, :-1][valid]
        others = np.random.default_rng(0).permutation(spots)
        self._same_spot = float(np.quantile(np.linalg.norm(spots - others, axis=-1), CHANCE))
        for i in np.flatnonzero(self._is_slow() & changes.any(0)).tolist():
            row, t = np.nonzero(changed[..., i])
            row, t = (x[:: math.ceil(len(t) / EVENTS)] for x in (row, t))
            slots = (self._logged[i] + np.arange(len(t))) % EVENTS
            self._values[i, slots] = np.column_stack([inputs[row, t, i], inputs[row, t + 1, i]])
            self._spots[i, slots], self._jumped[i, slots] = codes[row, t], jumped[row, t]
            self._logged[i] += len(t)
            self._chosen[i] = self._marks_a_place(i)

    def entries(self) -> np.ndarray:
        """The inputs that make up the context, from the one that changes least often."""
        chosen = np.flatnonzero(self._chosen & self._is_slow()).astype(np.int32)
        return chosen[np.argsort(self._tallies[0, chosen], kind="stable")]

    def _is_slow(self) -> np.ndarray:
        changes, unrolls, bursts = self._tallies
        return (changes <= MAX_RATE * self._steps) & (bursts <= MAX_BURSTS * unrolls)

    def _marks_a_place(self, i: int) -> bool:
        seen = slice(self._logged[i])
        values, spots = self._values[i, seen], self._spots[i, seen]
        alike = np.triu(np.all(values[:, None] == values, axis=-1), 1)
        close = np.linalg.norm(spots[:, None] - spots, axis=-1) <= self._same_spot
        agreement = (np.sum(alike & close) + 1) / (alike.sum() + 1)
        undone = np.all(values[:, None] == values[:, ::-1], axis=-1).any(1)
        is_counter = len(np.unique(values)) > 2 and undone.mean() < MIN_UNDONE
        # A level counts up too, but each new one takes the agent elsewhere.
        jumps, rises = self._jumped[i, seen].mean() > 0.5, np.diff(values).mean() > 0
        is_local = agreement >= AGREEMENT[int(self._chosen[i])]
        return bool(is_local and jumps and rises if is_counter else is_local or jumps)
