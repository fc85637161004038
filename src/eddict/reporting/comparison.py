"""A figure of some runs, against that of both random controls on the same environment."""

import enum
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eddict.reporting.groups import Group
from eddict.reporting.published import CONTROLS
from eddict.reporting.run import Run

STANDARD_ERRORS = 2  # of the difference, which a lead must exceed
LEAST_LEAD = 0.1  # as a share of the control's coverage
LEAD_WITHOUT_ERRORS = 0.25


class Score(NamedTuple):
    value: float
    error: float | None  # the standard error, if it is known
    episodes: int  # 0 if unknown


class Standing(enum.Enum):
    AHEAD = enum.auto()
    LEVEL = enum.auto()
    BEHIND = enum.auto()
    UNKNOWN = enum.auto()


class Comparison(NamedTuple):
    metric: str
    own: Score
    controls: dict[str, Score]  # both, or none

    @property
    def standing(self) -> Standing:
        """Ahead of both controls, or behind the better."""
        scores = [self.own, *self.controls.values()]
        is_mean = self.metric != "policy_coverage"  # which has episodes of its own
        if not self.controls or (is_mean and any(score.episodes == 1 for score in scores)):
            return Standing.UNKNOWN
        if self.own.value > self.needed:
            return Standing.AHEAD
        is_behind = any(self.own.value < c.value - self._margin(c) for c in self.controls.values())
        return Standing.BEHIND if is_behind else Standing.LEVEL

    @property
    def needed(self) -> float:
        """The figure above which the runs would be ahead."""
        return max(control.value + self._margin(control) for control in self.controls.values())

    def _margin(self, control: Score) -> float:
        if self.own.error is None or control.error is None:
            return LEAD_WITHOUT_ERRORS * abs(control.value)
        noise = STANDARD_ERRORS * math.hypot(self.own.error, control.error)
        # A share of a return means nothing, since its zero is arbitrary.
        return noise if self.metric == "return" else max(noise, LEAST_LEAD * control.value)


def compare(runs: Sequence[Run], rivals: Sequence[Group] = ()) -> Comparison | None:
    """On the figure that the runs train for; None if they lack it, as without a position.

    Runs of a control among the `rivals` take the place of what `runs` recorded of it.
    """
    wanted = ["return"] if runs[0].reads_reward else ["policy_coverage", "episodic_coverage"]
    for metric in wanted:
        if own := pool([run.figures for run in runs], metric):
            found = {name: _control(name, metric, runs, rivals) for name in CONTROLS}
            known = {name: score for name, score in found.items() if score}
            return Comparison(metric, own, known if len(known) == len(CONTROLS) else {})
    return None


def pool(seeds: Sequence[Mapping[str, float]], metric: str) -> Score | None:
    """The mean over seeds. Its error is that between seeds or between episodes, if larger."""
    if not (seeds := [figures for figures in seeds if metric in figures]):
        return None
    values, key = [figures[metric] for figures in seeds], f"standard_errors/{metric}"
    errors = [statistics.stdev(values) / math.sqrt(len(seeds))] if len(seeds) > 1 else []
    if all(key in figures for figures in seeds):
        errors.append(math.hypot(*(figures[key] for figures in seeds)) / len(seeds))
    episodes = int(sum(figures.get("episodes", 0) for figures in seeds))
    return Score(statistics.fmean(values), max(errors, default=None), episodes)


def _control(name: str, metric: str, runs: Sequence[Run], rivals: Sequence[Group]) -> Score | None:
    own_runs = (pool([r.figures for r in g.runs], metric) for g in rivals if g.method == name)
    best = max(filter(None, own_runs), key=lambda score: score.value, default=None)
    return best or pool([run.controls.get(name, {}) for run in runs], metric)
