"""What an evaluation saw, and the figures that follow from it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from eddict.acting.scores import entropies, linear_r2, norm_correlation
from eddict.envs.spec import ROOM_SHIFT
from eddict.learning.offsets import code_error

if TYPE_CHECKING:  # reports read these records, and load no JAX
    from eddict.acting.driver import Rollout
    from eddict.acting.skills import SkillPaths


class Map(NamedTuple):
    """The codes of n states, beside the truth."""

    codes: np.ndarray  # [n, d]
    position: np.ndarray  # [n, P]
    distractor: np.ndarray  # [n, D]
    fit: np.ndarray  # bool [n]: the half that read-outs are fitted on
    distance: np.ndarray  # [n]: from the start, in a straight line; NaN where that means nothing


class Options(NamedTuple):
    """n options, in code space."""

    goals: np.ndarray  # [n, d]
    reached: np.ndarray  # [n, d]


class Track(NamedTuple):
    """Where the agent was after each of n steps."""

    position: np.ndarray  # [n, P]
    room: np.ndarray  # int [n]


class Snapshots(NamedTuple):
    """A sample of n states, to make pictures of."""

    frames: np.ndarray  # [n, ...]: the newest frame of each observation
    codes: np.ndarray  # [n, d]; d is 0 if the method has none
    room: np.ndarray  # int [n]


@dataclass
class Episode:
    steps: int = 0
    score: float = 0.0
    cells: set[int] = field(default_factory=set)
    terminated: bool = False  # it ended by the environment's own rules, not by a time limit
    unrolls: int = 0

    def extend(self, rollout: "Rollout", row: int) -> None:
        assert rollout.unroll.feedback is not None
        steps = int(rollout.unroll.valid[row].sum())
        self.steps += steps
        self.unrolls += 1
        self.terminated = bool(rollout.unroll.feedback.terminated[row].any())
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
    track: Track | None
    snapshots: Snapshots | None
    has_rooms: bool = False
    restarted_episodes: int = 0  # that a lost worker cut short, and that were played again
    protocol: str = ""  # of the environment; only a final evaluation records it
    steering: float | None = None  # only a final evaluation measures it
    paths: "SkillPaths | None" = None  # where the environment has a policy coverage

    def figures(self) -> dict[str, Any]:
        """The results under their public names. One that does not apply is None."""

        def mean(values: list[float]) -> float | None:
            return float(np.mean(values)) if values else None

        error = h_z = h_z_s = information = position = distractor = growth = None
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
            growth = norm_correlation(self.map.codes, self.map.distance)
        rooms: list[float] = [len({cell >> ROOM_SHIFT for cell in e.cells}) for e in self.episodes]
        unrolls = sum(e.unrolls for e in self.episodes)
        terminations = sum(e.terminated for e in self.episodes)
        return {
            "episodic_coverage": mean([len(e.cells) for e in self.episodes if e.cells]),
            "lifetime_coverage": None if self.cells is None else len(self.cells),
            "rooms": mean(rooms) if self.has_rooms else None,
            "policy_coverage": self.paths.coverage if self.paths else None,
            "return": mean([e.score for e in self.episodes]),
            "episode_steps": mean([e.steps for e in self.episodes]),
            "episodes": len(self.episodes),
            "eval_frames": self.frames,
            "code_error": error,
            "steering": self.steering,
            "mutual_information": information,
            "goal_entropy": h_z,
            "goal_entropy_given_state": h_z_s,
            "position_r2": position,
            "distractor_r2": distractor,
            "norm_correlation": growth,
            "terminated_options": terminations / unrolls if unrolls else None,
        }
