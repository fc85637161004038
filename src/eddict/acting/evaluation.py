"""What an evaluation saw, and the figures that follow from it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eddict.acting.driver import Rollout
from eddict.acting.scores import entropies, linear_r2
from eddict.learning.offsets import code_error


class Map(NamedTuple):
    """The codes of n states, beside the truth."""

    codes: np.ndarray  # [n, d]
    position: np.ndarray  # [n, P]
    distractor: np.ndarray  # [n, D]
    fit: np.ndarray  # bool [n]: the half that read-outs are fitted on


class Options(NamedTuple):
    """n options, in code space."""

    goals: np.ndarray  # [n, d]
    reached: np.ndarray  # [n, d]


@dataclass
class Episode:
    steps: int = 0
    score: float = 0.0
    cells: set[int] = field(default_factory=set)

    def extend(self, rollout: Rollout, row: int) -> None:
        assert rollout.unroll.feedback is not None
        steps = int(rollout.unroll.valid[row].sum())
        self.steps += steps
        self.score += float(rollout.unroll.feedback.reward[row, :steps].sum())
        if rollout.truth is not None:
            self.cells.update(rollout.truth.cells[row, : steps + 1].ravel().tolist())


@dataclass(frozen=True)
class Evaluation:
    frames: int
    rounds: int  # unrolls played one after another: what the evaluation cost
    episodes: list[Episode]  # empty if the evaluation gave up
    cells: set[int] | None  # None where the position is unknown
    options: Options | None
    map: Map | None

    def figures(self) -> dict[str, Any]:
        """The results under their public names. One that does not apply is None."""

        def mean(values: list[float]) -> float | None:
            return float(np.mean(values)) if values else None

        error = h_z = h_z_s = information = position = distractor = None
        if self.options:
            goals, reached = self.options
            miss = np.sum((goals - reached) ** 2, axis=1).mean()
            error = float(code_error(miss, goals.shape[1]))
            if len(goals) > 1:
                h_z, h_z_s = entropies(goals, reached)
                information = h_z - h_z_s
        if self.map:
            position = linear_r2(self.map.codes, self.map.position, self.map.fit)
            distractor = linear_r2(self.map.codes, self.map.distractor, self.map.fit)
        return {
            "episodic_coverage": mean([len(e.cells) for e in self.episodes if e.cells]),
            "lifetime_coverage": None if self.cells is None else len(self.cells),
            "return": mean([e.score for e in self.episodes]),
            "episode_steps": mean([e.steps for e in self.episodes]),
            "episodes": len(self.episodes),
            "eval_frames": self.frames,
            "code_error": error,
            "mutual_information": information,
            "goal_entropy": h_z,
            "goal_entropy_given_state": h_z_s,
            "position_r2": position,
            "distractor_r2": distractor,
        }
