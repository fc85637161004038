"""Evaluation during training: when it is due, and how long it may take."""

from typing import Any

from eddict.acting.evaluator import Evaluator
from eddict.runs.config import Config
from eddict.runs.trainer import Trainer
from eddict.seeds import Stream

EPISODES = 4
# Rounds of evaluation earned by a round of training. An evaluator's round has few environments
# and no learner, so this keeps it under a tenth of the run without consulting a clock.
ALLOWANCE = 0.3


class Monitor:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._evaluator: Evaluator | None = None
        self._next_frames = config.run.eval_every or float("inf")
        self._rounds_spent = 0
        self._rounds_wanted = 1
        self._cells: set[int] = set()

    def is_due(self, trainer: Trainer) -> bool:
        return trainer.frames >= self._next_frames and self._credit(trainer) >= self._rounds_wanted

    def evaluate(self, trainer: Trainer) -> dict[str, Any]:
        config, agent = self._config, trainer.agent()
        if self._evaluator is None:
            seed = Stream.EVALUATOR.of(config.run.seed)
            frontier = agent.explore == "frontier"
            self._evaluator = Evaluator(config.env, config.policy, seed, config.workers, frontier)
        result = self._evaluator.evaluate(agent.weights, EPISODES, self._credit(trainer))
        self._rounds_spent += result.rounds
        # If the episodes did not fit, save up for twice as long before trying again.
        self._rounds_wanted = result.rounds * (1 if result.episodes else 2)
        every = config.run.eval_every
        self._next_frames = (trainer.frames // every + 1) * every
        return result.figures() | self.count(result.cells)

    def count(self, cells: set[int] | None) -> dict[str, int | None]:
        """Adds to the cells that any evaluation of the run has seen: the paper's lifetime curve."""
        self._cells |= cells or set()
        return {"cumulative_coverage": len(self._cells) or None}

    def close(self) -> None:
        if self._evaluator:
            self._evaluator.close()

    def _credit(self, trainer: Trainer) -> int:
        return int(ALLOWANCE * trainer.rounds) - self._rounds_spent
