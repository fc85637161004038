"""The unrolls that led to a reward, which uniform replay would seldom draw if rewards are rare."""

import numpy as np

from eddict.stateful import Stateful

LEAD_UP = 50  # the most unrolls before a reward that count as leading to it


class Successes(Stateful):
    """It holds numbers of rows in a replay. Where rewards are common, that is every row."""

    saved = {"running": "_running", "rows": "_rows", "count": "_count"}

    def __init__(self, envs: int, capacity: int) -> None:
        self._running = np.full((envs, LEAD_UP), -1)  # each episode's rows since its last reward
        self._rows = np.full(capacity, -1)
        self._count = 0

    def add(self, rows: np.ndarray, envs: np.ndarray, first: np.ndarray, paid: np.ndarray) -> None:
        """These [n] environments played these rows, of which some were `first` in an episode."""
        self._running[envs[first]] = -1
        self._running[envs] = np.column_stack([self._running[envs, 1:], rows])
        new = self._running[envs[paid]]
        new, self._running[envs[paid]] = new[new >= 0], -1
        self._rows[(self._count + np.arange(len(new))) % len(self._rows)] = new
        self._count += len(new)

    def since(self, oldest: int) -> np.ndarray:
        """Those rows that are no older."""
        held = self._rows[: self._count]
        return held[held >= oldest]
