"""The interface of an explorer, the same in training, in evaluation and in users' calls."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from eddict.learning.method import Method
from eddict.stateful import Stateful


class Explorer(Stateful, ABC):
    """Chooses options for N environments. It lists what it must remember in `saved`."""

    # It chooses offsets by what it has seen. Only a method with offsets can use it, and the
    # predictor does not learn from its options, since they can be guessed from the state.
    steers: ClassVar[bool] = True

    def __init__(self, method: Method, n: int) -> None:
        self.method = method

    def reset(self, restart: np.ndarray) -> None:
        """New episodes begin in the environments that the [N] mask selects."""

    @abstractmethod
    def choose(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        """[len(rows), d] offsets for the next options of these environments."""

    def observe(self, codes: np.ndarray, offsets: np.ndarray, attempted: np.ndarray) -> None:
        """Takes in the [N, T + 1, d] codes of the last options, whoever chose their offsets.

        An option is not `attempted` [N] if a guide handed it over to another policy.
        """
