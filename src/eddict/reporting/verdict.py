"""Whether training worked: from control and from coverage, against both random controls."""

import enum
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eddict.reporting.comparison import Comparison, Standing, compare
from eddict.reporting.diagnosis import Control, accuracy_gain, control, diagnose, faults
from eddict.reporting.groups import Group
from eddict.reporting.published import CONTROLS
from eddict.reporting.run import Run
from eddict.reporting.text import show_count, show_number

SHORT = 0.5  # of the default budget


class Outcome(enum.StrEnum):
    WORKED = "worked"
    PARTLY = "partly"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CONTROL = "control"  # a run of a random control


class Verdict(NamedTuple):
    outcome: Outcome
    headline: str
    evidence: list[str]
    advice: list[str]


_OPENINGS = {
    Outcome.WORKED: "Training worked",
    Outcome.PARTLY: "Training partly worked",
    Outcome.FAILED: "Training failed",
    Outcome.UNKNOWN: "It is not known whether training worked",
}
_CONTROLS = {
    Control.POSITION: "controls where it goes",
    Control.CODE: "has skills that differ",
    Control.NOTHING: "has not learned to control where it goes",
}
_STANDINGS = {
    Standing.AHEAD: "{} more than both random controls",
    Standing.LEVEL: "has no clear lead over the better random control",
    Standing.BEHIND: "{} less than the better random control",
    Standing.UNKNOWN: "cannot be compared with the random controls",
}
_CLAIMS = {
    "episodic_coverage": "It visits {} positions in an episode",
    "policy_coverage": "Its 48 episodes cover {} cells between them",
    "return": "Its return is {}",
}
_LONGER = "The same command with a larger --frames, and this run's folder as --out, continues it."
_GIVE_POSITION = (
    "To measure coverage, train with --position: a key of the environment's info or observation, "
    "or obs for the whole observation, with --cell-size as the side of a cell. On Atari, only the "
    "games that eddict list marks have a position."
)


def judge(group: Group, rivals: Sequence[Group] = ()) -> Verdict:
    """The `rivals` are the report's groups on the same environment."""
    if group.method in CONTROLS:
        return Verdict(Outcome.CONTROL, "This is a random control: it learns nothing.", [], [])
    if not group.finished:
        return _verdict(Outcome.UNKNOWN, "it has no finished results")
    scored = {"return", "episodic_coverage", "code_error"}
    if not (runs := [run for run in group.finished if scored & run.figures.keys()]):
        reason = group.finished[0].unready or "the run has no final evaluation"
        return _verdict(Outcome.UNKNOWN, reason)._replace(advice=[_LONGER])
    comparison = compare(runs, rivals)
    verdict = _verdict(*_decide(runs, comparison))
    findings = list(diagnose(group))
    advice = [] if verdict.outcome == Outcome.WORKED else list(_advice(runs, comparison, findings))
    evidence = [_against_controls(comparison), *_of_control(runs)]
    return verdict._replace(evidence=evidence, advice=advice or findings)


def _verdict(outcome: Outcome, reason: str) -> Verdict:
    return Verdict(outcome, f"{_OPENINGS[outcome]}: {reason}.", [], [])


def _decide(runs: list[Run], comparison: Comparison | None) -> tuple[Outcome, str]:
    standing = comparison.standing if comparison else Standing.UNKNOWN
    is_ahead, is_unknown = standing == Standing.AHEAD, standing == Standing.UNKNOWN
    result = _STANDINGS[standing].format("earns" if runs[0].reads_reward else "explores")
    known = [
        Control.NOTHING if any(fault.spoils_map for fault in faults(run)) else level
        for run in runs
        if (level := control(run)) is not None
    ]
    worst, best = min(known, default=None), max(known, default=None)
    if not comparison and best != Control.NOTHING:
        return Outcome.UNKNOWN, "the environment gives no position to judge the agent by"
    if worst is None or best is None:  # it has no skills
        outcome = Outcome.WORKED if is_ahead else Outcome.UNKNOWN if is_unknown else Outcome.FAILED
        return outcome, f"the agent {result}"
    skill = _CONTROLS[best]
    if best == Control.CODE and "code_error" in runs[0].figures:
        skill = "reaches goals on its own map"
    if best != worst:
        skill += f" on {known.count(best)} of {len(known)} seeds"
    if is_unknown and best == Control.NOTHING:
        return Outcome.FAILED, f"the agent {skill}"
    if is_unknown:
        outcome = Outcome.UNKNOWN
    elif is_ahead:
        outcome = Outcome.WORKED if worst > Control.NOTHING else Outcome.PARTLY
    else:
        outcome = Outcome.PARTLY if best == Control.POSITION else Outcome.FAILED
    link = "and" if is_ahead == (best > Control.NOTHING) else "but"
    return outcome, f"the agent {skill}, {link} {result}"


def _against_controls(comparison: Comparison | None) -> str:
    if not comparison:
        return "Without a position, neither coverage nor true control can be measured."
    claim = _CLAIMS[comparison.metric].format(show_number(comparison.own.value))
    if not comparison.controls:
        return f"{claim}. The run recorded no random controls to compare that with."
    first, second = (f"{show_number(c.value)} for {n}" for n, c in comparison.controls.items())
    doubt = {
        Standing.LEVEL: f" A clear lead would take over {show_number(comparison.needed)}.",
        Standing.UNKNOWN: " One episode is too few to tell them apart.",
    }.get(comparison.standing, "")
    return f"{claim}, against {first} and {second}, the two random controls.{doubt}"


def _of_control(runs: list[Run]) -> Iterator[str]:
    def values(metric: str) -> list[float]:
        return [run.figures[metric] for run in runs if metric in run.figures]

    if steering := values("steering"):
        yield (
            f"One option closes {np.mean(steering):z.0%} of the true distance to a goal "
            "(steering), where standing still closes none."
        )
    elif error := values("code_error"):
        yield (
            f"Its options miss their goals by a code error of {np.mean(error):.2f}, where 0 is "
            "exact and standing still scores 0.5."
        )
    elif gains := [gain for run in runs if (gain := accuracy_gain(run)) is not None]:
        yield f"Its predictor names the skill {np.mean(gains):.1f} times as often as a guess does."
    axes = {axis: values(f"position_r2/{index}") for index, axis in enumerate("xy")}
    if scores := [f"{np.mean(r2):z.2f} for {axis}" for axis, r2 in axes.items() if r2]:
        yield (
            f"The true position, read linearly from its codes, has an R² of {' and '.join(scores)}"
            ", where 1 is exact and 0 is no better than a constant."
        )


def _advice(runs: list[Run], comparison: Comparison | None, findings: list[str]) -> Iterator[str]:
    """For runs that have not been shown to work."""
    run, standing = runs[0], comparison.standing if comparison else Standing.UNKNOWN
    if is_short := run.frames < SHORT * run.default_frames:
        yield (
            f"The run is short: {show_count(run.frames)} frames, where the default here is "
            f"{show_count(run.default_frames)}. {_LONGER}"
        )
    yield from findings
    if not comparison:
        yield _GIVE_POSITION
    elif not comparison.controls:
        methods = " and ".join(f"--method {name}" for name in CONTROLS)
        yield f"Train {methods} on this environment, and report on the three runs together."
    elif standing == Standing.UNKNOWN:
        yield "Train with more --eval-episodes."
    elif control(run) == Control.POSITION and run.settings.get("explore") == "uniform":
        yield "Its offsets are uniform. --explore frontier aims them at rarely visited places."
    elif not (is_short or findings):
        yield f"Train for longer if the curves still rise, or try another --seed. {_LONGER}"
