"""The interface of an explorer, the same in training, in evaluation and in users' calls."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from eddict.exploring.code_graph import CodeGraph
from eddict.learning.method import Method
from eddict.stateful import Stateful


class Explorer(Stateful, ABC):
    """Chooses options for N environments. It lists what it must remember in `saved`."""

    # It chooses offsets by what it has seen. Only a method with offsets can use it, and the
    # predictor does not learn from its options, since they can be guessed from the state.
    steers: ClassVar[bool] = True
    needs_graph: ClassVar[bool] = False  # training keeps a graph for its `locate`
    committed: Any = False  # bool [N]: where it is on a trip, and must choose the next option

    def __init__(self, method: Method, n: int) -> None:
        self.method = method

    def reset(self, restart: np.ndarray) -> None:
        """New episodes begin in the environments that the [N] mask selects."""

    @abstractmethod
    def choose(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        """[len(rows), d] offsets for the next options of these environments."""

    def locate(self, graph: CodeGraph, codes: np.ndarray, frames: np.ndarray) -> None:
        """Takes in the newest graph, and the [N, d] codes and [N, stack, ...] frames of the states
        in which the last options ended. It comes before `observe`, once there is a graph.
        """

    def observe(self, codes: np.ndarray, offsets: np.ndarray, attempted: np.ndarray) -> None:
        """Takes in the [N, T + 1, d] codes of the last options, whoever chose their offsets.

        An option is not `attempted` [N] if a guide handed it over to another policy.
        """
