"""Evaluation during training: when it is due, and how long it may take."""

from typing import Any

import numpy as np

from eddict.runs.judge import Judge, Request, Verdict
from eddict.runs.trainer import Trainer
from eddict.stateful import State, Stateful

# Rounds of evaluation earned by a round of training. An evaluator's round has few environments
# and no learner, so this keeps it under a tenth of the run without consulting a clock.
ALLOWANCE = 0.3


class Monitor(Stateful):
    kept = ("_next_frames", "_rounds_spent", "_rounds_wanted")

    def __init__(self, judge: Judge, every: int) -> None:
        self._judge, self._every = judge, every
        self._next_frames = every or float("inf")
        self._rounds_spent = 0
        self._rounds_wanted = 1
        self._cells: set[int] = set()

    def consult(self, trainer: Trainer) -> Verdict | None:
        """A verdict, if one is due and ready. It may be interrupted: only `accept` takes note."""
        credit = int(ALLOWANCE * trainer.rounds) - self._rounds_spent
        if trainer.frames < self._next_frames or credit < self._rounds_wanted:
            return None
        return self._judge.consult(Request(trainer.agent().weights, trainer.frames, credit))

    def accept(self, verdict: Verdict) -> dict[str, Any]:
        """The verdict's part of a line of metrics."""
        self._rounds_spent += verdict.rounds
        # If the episodes did not fit, save up for twice as long before trying again.
        self._rounds_wanted = verdict.rounds * (1 if verdict.figures["episodes"] else 2)
        self._next_frames = (verdict.frames // self._every + 1) * self._every
        return verdict.figures | self.count(verdict.cells) | {"evaluated_at": verdict.frames}

    def count(self, cells: set[int] | None) -> dict[str, int | None]:
        """Adds to the cells that any evaluation of the run has seen: the paper's lifetime curve."""
        self._cells |= cells or set()
        return {"cumulative_coverage": len(self._cells) or None}

    def state(self) -> State:
        cells = np.fromiter(self._cells, np.int64)
        return super().state() | {"cells": cells, "judge": self._judge.state()}

    def restore(self, state: State) -> "Monitor":
        self._cells = set(state["cells"].tolist())
        self._judge.restore(state["judge"])
        return super().restore(state)

    def close(self) -> None:
        self._judge.close()
