"""What went wrong in a run, in plain words."""

import enum
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eddict.envs import observability
from eddict.reporting.comparison import Standing, compare
from eddict.reporting.groups import Group
from eddict.reporting.run import Run
from eddict.reporting.text import show_seeds

COLLAPSED_SPREAD = 0.05  # offsets fill the unit ball
CHANCE_ERROR = 0.45  # no control scores 0.5
CHANCE_MARGIN = 1.25  # times a guess's accuracy
LEAST_STEERING = 0.3  # no control scores 0
MAPPED_R2 = 0.5
SLIGHT_R2 = 0.2
MOSTLY = 0.5


class Control(enum.IntEnum):
    """What an agent has been shown to control."""

    NOTHING = 0
    CODE = 1  # or which skill it shows; that may be its position, or not
    POSITION = 2


class Fault(NamedTuple):
    finding: str
    measure: str
    advice: str
    spoils_map: bool = False


COLLAPSED = Fault(
    "The codes have collapsed: nearly every state has the same one.",
    "Spread of the codes, where an offset is up to 1 long",
    "Lower the penalties on the codes (--slowness, --centring, --weight-decay), or train longer.",
    spoils_map=True,
)
NO_CONTROL = Fault(
    "The predictor is at chance: options end no nearer to their goals than standing still would.",
    "Code error",
    "Train for longer, and check that actions change what the agent sees within one option.",
)
GUESSING = Fault(
    "The predictor is at chance: it cannot tell the skills apart.",
    "Accuracy over that of a guess",
    "Train for longer, or use fewer --skills.",
)
DISTRACTED = Fault(
    "The codes follow the distractor, which the agent cannot control.",
    "R² of the distractor",
    "An untrained network does this too, so train for longer. Check that --code-inputs, if "
    "given, has the agent's own entries.",
    spoils_map=True,
)
POSE = Fault(
    "The codes do not follow the agent's position, but something else, such as its pose.",
    "R² of the position",
    "Show the predictor only the position, with --code-inputs. With real-valued actions, use "
    "--learner actor_critic.",
    spoils_map=True,
)
DYING = Fault(
    "Options mostly end in death: the environment terminates before they are over.",
    "Share of options",
    "Lower --option-steps, so that an option fits into an episode.",
)
UNSEEN = Fault(
    "One observation does not tell where the agent is, so no map of it can be learned.",
    "R² of the position, read straight from the observation",
    observability.ADVICE,
)


def control(run: Run) -> Control | None:
    """None for a method without skills. Steering decides, where it was measured."""
    if "steering" in run.figures:
        return Control.POSITION if _steers(run) else Control.NOTHING
    if not (skilled := _controls_code(run)):
        return None if skilled is None else Control.NOTHING
    r2 = run.position_r2
    is_mapped = "code_error" in run.figures and r2 and np.mean(r2) > MAPPED_R2
    return Control.POSITION if is_mapped else Control.CODE


def faults(run: Run) -> dict[Fault, float]:
    """Each fault that the run has, with its measure."""
    figures, steers, found = run.figures, _steers(run), {}
    if (r2 := figures.get("observed_position_r2", 1)) < observability.ENOUGH:
        found[UNSEEN] = r2
    if run.states is not None:
        spread = float(np.sqrt(run.states.codes.var(axis=0).sum()))
        if spread < COLLAPSED_SPREAD:
            found[COLLAPSED] = spread
    if (r2 := max(figures.get(f"distractor_r2/{axis}", 0) for axis in (0, 1))) > SLIGHT_R2:
        found[DISTRACTED] = r2
    if not (found or steers) and max(run.position_r2 or [1]) < SLIGHT_R2:
        # An agent that explores well may have a map that is only not linear.
        comparison = compare([run])
        if not comparison or comparison.standing != Standing.AHEAD:
            found[POSE] = max(run.position_r2)
    if not steers and _code_error(run) > CHANCE_ERROR:
        found[NO_CONTROL] = figures["code_error"]
    if (gain := accuracy_gain(run)) is not None and gain < CHANCE_MARGIN:
        found[GUESSING] = gain
    has_options = "code_error" in figures or run.settings.get("skills")
    if has_options and (share := figures.get("terminated_options", 0)) > MOSTLY:
        found[DYING] = share
    return found


def diagnose(group: Group) -> Iterator[str]:
    """For each fault: what it is, its measure on the seeds that have it, and what to try."""
    cases: dict[Fault, dict[int, float]] = defaultdict(dict)
    for run in group.runs:
        for fault, value in faults(run).items():
            cases[fault][run.seed] = value
    for fault, by_seed in cases.items():
        ends = dict.fromkeys(f"{end(by_seed.values()):z.2f}" for end in (min, max))
        seeds = f", on {show_seeds(list(by_seed))}" * (len(group.runs) > 1)
        yield f"{fault.finding} ({fault.measure}: {' to '.join(ends)}{seeds}.) {fault.advice}"


def accuracy_gain(run: Run) -> float | None:
    """How many times as often as a guess the predictor names the skill, at the end of training."""
    skills, accuracy = run.settings.get("skills"), run.curves.get("train_accuracy")
    if run.finished and accuracy and isinstance(skills, int):
        return skills * float(accuracy.values[-3:].mean())
    return None


def _steers(run: Run) -> bool:
    """A body can close some of the way by momentum, with codes that know nothing of it."""
    least = LEAST_STEERING if max(run.position_r2, default=0) > SLIGHT_R2 else MOSTLY
    return run.figures.get("steering", 0) > least


def _controls_code(run: Run) -> bool | None:
    if "code_error" in run.figures:
        return _code_error(run) <= CHANCE_ERROR
    return None if (gain := accuracy_gain(run)) is None else gain >= CHANCE_MARGIN


def _code_error(run: Run) -> float:
    # The evaluator counts a change of room as a miss. Steering does not, and nor does the error
    # on replay, except with a dense predictor.
    skips_jumps = run.settings.get("warm_up") or run.settings.get("predictor", "dense") != "dense"
    replayed = run.curves.get("train_code_error") if skips_jumps else None
    error = run.figures.get("code_error", 0)
    return min(error, float(replayed.values[-3:].mean())) if replayed else error
