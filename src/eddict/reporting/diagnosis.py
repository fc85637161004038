"""What went wrong in a run, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eddict.envs import observability
from eddict.reporting.groups import Group
from eddict.reporting.run import Run

COLLAPSED_SPREAD = 0.05  # offsets fill the unit ball
CHANCE_ERROR = 0.45  # no control scores 0.5
CHANCE_MARGIN = 1.25  # times a guess's accuracy
DISTRACTED_R2 = 0.2
MOSTLY = 0.5


class Fault(NamedTuple):
    finding: str
    measure: str
    advice: str


COLLAPSED = Fault(
    "The codes have collapsed: nearly every state has the same one.",
    "Spread of the codes",
    "Train for longer, or lower the penalties on the codes (slowness, centring, weight_decay).",
)
NO_CONTROL = Fault(
    "The predictor is at chance: options end no nearer to their goals than standing still would.",
    "Code error, where 0.5 is no control",
    "Train for longer, and check that actions change what the agent sees within one option.",
)
GUESSING = Fault(
    "The predictor is at chance: it cannot tell the skills apart.",
    "Accuracy over that of a guess",
    "Train for longer, or use fewer skills.",
)
DISTRACTED = Fault(
    "The codes follow the distractor, which the agent cannot control.",
    "R² of the distractor",
    "An untrained network does this too, so train for longer.",
)
DYING = Fault(
    "Options mostly end in death: the environment terminates before they are over.",
    "Share of options",
    "Lower option_steps, so that an option fits into an episode.",
)
UNSEEN = Fault(
    "One observation does not tell where the agent is, so no map of it can be learned.",
    "R² of the position, read straight from the observation",
    observability.ADVICE,
)


def faults(run: Run) -> Iterator[tuple[Fault, float]]:
    """Each fault that the run has, with its measure."""
    figures = run.figures
    if (r2 := figures.get("observed_position_r2", 1)) < observability.ENOUGH:
        yield UNSEEN, r2
    if run.states is not None:
        spread = float(np.sqrt(run.states.codes.var(axis=0).sum()))
        if spread < COLLAPSED_SPREAD:
            yield COLLAPSED, spread
    # The evaluator counts a change of room as a miss. Steering does not, and nor does the error
    # on replay, except with a dense predictor.
    skips_jumps = run.settings.get("warm_up") or run.settings.get("predictor", "dense") != "dense"
    replayed = run.curves.get("train_code_error") if skips_jumps else None
    error = figures.get("code_error", 0)
    steers = figures.get("steering", 0) > MOSTLY
    if not steers and min(error, replayed.values[-3:].mean() if replayed else error) > CHANCE_ERROR:
        yield NO_CONTROL, error
    skills, accuracy = run.settings.get("skills"), run.curves.get("train_accuracy")
    if run.finished and accuracy and isinstance(skills, int):
        gain = skills * float(accuracy.values[-3:].mean())
        if gain < CHANCE_MARGIN:
            yield GUESSING, gain
    if (r2 := max(figures.get(f"distractor_r2/{axis}", 0) for axis in (0, 1))) > DISTRACTED_R2:
        yield DISTRACTED, r2
    has_options = "code_error" in figures or skills
    if has_options and (share := figures.get("terminated_options", 0)) > MOSTLY:
        yield DYING, share


def diagnose(groups: Sequence[Group]) -> Iterator[str]:
    """A short paragraph for each fault, then a line for each group that has it."""
    cases: dict[Fault, dict[Group, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for group in groups:
        for run in group.runs:
            for fault, value in faults(run):
                cases[fault][group][run.seed] = value
    for fault, affected in cases.items():
        lines = [f"{fault.finding} {fault.advice} {fault.measure}:"]
        for group, by_seed in affected.items():
            ends = dict.fromkeys(f"{end(by_seed.values()):.2f}" for end in (min, max))
            lines.append(f"{' to '.join(ends)} for {group.describe(list(by_seed))}")
        yield "\n".join(lines)
