"""Evaluation during training: when it is due, and how long it may take."""

from typing import Any

import numpy as np

from eddict.stateful import State, Stateful
from eddict.training.evaluators import PeriodicEvaluator, Request, Result
from eddict.training.trainer import Trainer

# Rounds of evaluation earned by a round of training. An evaluator's round has few environments
# and no learner, so this keeps it under a tenth of the run without consulting a clock.
ALLOWANCE = 0.3


class Monitor(Stateful):
    saved = {
        "next_frames": "_next_frames",
        "rounds_spent": "_rounds_spent",
        "rounds_wanted": "_rounds_wanted",
        "evaluator": "_evaluator",
    }

    def __init__(self, evaluator: PeriodicEvaluator, every: int) -> None:
        self._evaluator, self._every = evaluator, every
        self._next_frames = every or float("inf")
        self._rounds_spent = 0
        self._rounds_wanted = 1
        self._cells: set[int] = set()

    def poll(self, trainer: Trainer) -> Result | None:
        """A result, if one is due and ready. It may be interrupted: only `accept` takes note."""
        credit = int(ALLOWANCE * trainer.rounds) - self._rounds_spent
        if trainer.frames < self._next_frames or credit < self._rounds_wanted:
            return None
        request = Request(trainer.weights, trainer.frames, credit, trainer.snapshot)
        return self._evaluator.evaluate(request)

    def accept(self, result: Result) -> dict[str, Any]:
        """The result's part of a line of metrics."""
        self._rounds_spent += result.rounds
        # If the episodes did not fit, save up for twice as long before trying again.
        self._rounds_wanted = result.rounds * (1 if result.figures["episodes"] else 2)
        self._next_frames = (result.frames // self._every + 1) * self._every
        return result.figures | self.count(result.cells) | {"evaluated_at": result.frames}

    def count(self, cells: set[int] | None) -> dict[str, int | None]:
        """Adds to the cells that any evaluation of the run has seen: the paper's lifetime curve."""
        self._cells |= cells or set()
        return {"cumulative_coverage": len(self._cells) or None}

    def state(self) -> State:
        cells = np.fromiter(self._cells, np.int64)
        return super().state() | {"cells": cells}

    def restore(self, state: State) -> "Monitor":
        self._cells = set(state["cells"].tolist())
        return super().restore(state)

    def close(self) -> None:
        self._evaluator.close()
