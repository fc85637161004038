"""A place's context: the entries of an observation that tell rooms, keys or levels apart.

Such an entry changes seldom, and only at a certain spot or with a certain jump of the code. A clock
changes wherever the agent is. A score may rise at a certain spot too, but it counts one way through
many values, as lives do. The floor that the agent last stood on changes many times in an episode.
"""

import math

import numpy as np

from eddict.exploring.grid import row_groups
from eddict.stateful import Stateful

MAX_INPUTS = 1024  # of a larger frame, evenly spaced entries
EVENTS = 64  # the newest changes of each entry, by which it is judged
MAX_RATE = 0.05  # changes a step
# Of the unrolls in which an entry changes, those in which it does so again: for one that mostly
# changes on foot, and with a jump. An agent often steps back into the room that it has just left.
MAX_BURSTS = (0.25, 0.6)
CHANCE = 0.2  # the share of all pairs of states that are near enough to be at the same spot
# The share of pairs of like changes that must be at the same spot, to join the context and to stay.
AGREEMENT = (0.85, 0.4)
PROBATION = 16  # changes, before which an entry has to join anew each time
MAX_SURPRISES = 0.005, 8  # pairs of like jumps after which an entry differs: a share, and a count
MAX_JUMPS = 256  # compared in one batch
SETTLING = 4  # states, for which a context has to last
MAX_IN_EPISODE = 4.0  # changes without a jump, on average
MIN_UNDONE = 0.2  # the share of changes whose reverse was seen, below which an entry is a counter


def context_inputs(observations: np.ndarray, leading: int = 1) -> np.ndarray:
    """[..., stack, *frame] observations with that many `leading` axes -> [..., inputs]."""
    newest = observations[(slice(None),) * leading + (-1,)]
    flat = newest.reshape(*newest.shape[:leading], math.prod(newest.shape[leading:]))
    return flat[..., :: math.ceil(flat.shape[-1] / MAX_INPUTS)].astype(np.float32)


def settled(values: np.ndarray, jumped: np.ndarray) -> np.ndarray:
    """[B, T + 1]: each state's own index, or that of the last one before a change of context.

    A game may move the agent a step before it changes the room, and what lies between is no place.
    `values` are the [B, T + 1, c] contexts, and `jumped` is a [B, T] mask.
    """
    changed = jumped | np.any(values[:, 1:] != values[:, :-1], axis=-1)
    run = np.pad(changed.cumsum(1), ((0, 0), (1, 0)))
    lasts = np.sum(run[..., None] == run[:, None], axis=-1) >= min(SETTLING, run.shape[1] // 2)
    first = lasts.argmax(1)[:, None]
    return np.maximum.accumulate(np.where(lasts, np.arange(run.shape[1]), first), axis=1)


class ContextLearner(Stateful):
    """Watches which inputs change, and where."""

    saved = {
        "steps": "_steps",
        "episodes": "_episodes",
        "tallies": "_tallies",
        "logged": "_logged",
        "values": "_values",
        "spots": "_spots",
        "jumps": "_jumps",
        "same_spot": "_same_spot",
        "chosen": "_chosen",
        "pairs": "_pairs",
        "is_hidden": "_is_hidden",
    }

    def __init__(self, inputs: int, dim: int) -> None:
        self._steps = self._episodes = 0
        # Changes; unrolls with any, and with several; changes without a jump.
        self._tallies = np.zeros((4, inputs), np.int64)
        self._logged = np.zeros(inputs, np.int64)
        self._values = np.zeros((inputs, EVENTS, 2), np.float32)  # before and after
        self._spots = np.zeros((inputs, EVENTS, dim), np.float32)
        self._jumps = np.zeros((inputs, EVENTS, dim), np.float32)
        self._same_spot = 0.0  # a distance in code space
        self._chosen = np.zeros(inputs, bool)
        self._pairs = np.zeros((2, inputs), np.int64)  # of like jumps; those after which it differs
        self._is_hidden = np.zeros(inputs, bool)

    def observe(
        self,
        inputs: np.ndarray,
        codes: np.ndarray,
        valid: np.ndarray,
        jumped: np.ndarray,
        episodes: int,
    ) -> None:
        """[B, T + 1, ...] inputs and codes; [B, T] masks of the steps, and of the code's jumps.

        That many `episodes` begin among them.
        """
        changed = (inputs[:, 1:] != inputs[:, :-1]) & valid[..., None]
        changes = changed.sum(1)
        self._steps += int(valid.sum())
        self._episodes += episodes
        walked = np.sum(changed & ~jumped[..., None], axis=1)
        self._tallies += np.sum([changes, changes > 0, changes > 1, walked], axis=1)
        jumps = np.diff(codes, axis=1) * jumped[..., None]
        spots = codes[:, :-1][valid]
        others = np.random.default_rng(0).permutation(spots)
        self._same_spot = float(np.quantile(np.linalg.norm(spots - others, axis=-1), CHANCE))
        self._compare_jumps(inputs, codes, jumps)
        for i in np.flatnonzero(self._is_slow() & changes.any(0)).tolist():
            row, t = np.nonzero(changed[..., i])
            row, t = (x[:: math.ceil(len(t) / EVENTS)] for x in (row, t))
            slots = (self._logged[i] + np.arange(len(t))) % EVENTS
            self._values[i, slots] = np.column_stack([inputs[row, t, i], inputs[row, t + 1, i]])
            self._spots[i, slots], self._jumps[i, slots] = codes[row, t], jumps[row, t]
            agreement = AGREEMENT[int(self._chosen[i] and self._logged[i] >= PROBATION)]
            self._logged[i] += len(t)
            self._chosen[i] = self._marks_a_place(i, agreement)

    def entries(self) -> np.ndarray:
        """The inputs that make up the context, from the one that changes least often."""
        chosen = np.flatnonzero(self._chosen & self._is_slow() & ~self._is_hidden).astype(np.int32)
        return chosen[np.argsort(self._tallies[0, chosen], kind="stable")]

    def _is_slow(self) -> np.ndarray:
        changes, unrolls, bursts, walked = self._tallies
        jumps = walked <= changes / 2
        is_rare = changes <= MAX_RATE * self._steps
        is_rare &= bursts <= np.take(MAX_BURSTS, jumps) * unrolls
        return is_rare & (jumps | (walked <= MAX_IN_EPISODE * self._episodes))

    def _compare_jumps(self, inputs: np.ndarray, codes: np.ndarray, jumps: np.ndarray) -> None:
        """Bars an entry if the same jump from the same place can give it different values.

        It shows what was done in a room only while the agent is there. A route into that room
        would be a lottery, which the agent would play again and again with the same result.
        """
        jumped = jumps.any(-1)
        row, t = np.nonzero(jumped[:, SETTLING - 1 : 1 - SETTLING])
        row, t = (x[jumped.sum(1)[row] == 1][:MAX_JUMPS] for x in (row, t + SETTLING - 1))
        before, after = inputs[row, t + 1 - SETTLING], inputs[row, t + SETTLING]
        place = row_groups(before[:, self.entries()])[1]
        alike = self._are_near(codes[row, t]) & self._are_near(jumps[row, t])
        a, b = np.nonzero(np.tril(alike & (place[:, None] == place), -1))
        a, b = (x[np.unique(a, return_index=True)[1]] for x in (a, b))  # one partner for each
        same = before[a] == before[b]
        self._pairs += np.sum([same, same & (after[a] != after[b])], axis=1)
        pairs, surprises = self._pairs
        self._is_hidden |= surprises > np.maximum(MAX_SURPRISES[0] * pairs, MAX_SURPRISES[1])

    def _marks_a_place(self, i: int, agreement: float) -> bool:
        seen = slice(self._logged[i])
        values, spots, jumps = self._values[i, seen], self._spots[i, seen], self._jumps[i, seen]
        jumped = jumps.any(1)
        alike = np.triu(np.all(values[:, None] == values, axis=-1), 1)
        agree = self._are_near(spots) | self._are_near(jumps) & jumped & jumped[:, None]
        undone = np.all(values[:, None] == values[:, ::-1], axis=-1).any(1)
        is_counter = len(np.unique(values)) > 2 and undone.mean() < MIN_UNDONE
        # A level counts up too, but each new one takes the agent elsewhere.
        is_level = jumped.mean() > 0.5 and np.diff(values).mean() > 0
        is_local = np.sum(alike & agree) + 1 >= agreement * (alike.sum() + 1)
        return bool(is_local and (is_level or not is_counter))

    def _are_near(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.norm(points[:, None] - points, axis=-1) <= self._same_spot)
