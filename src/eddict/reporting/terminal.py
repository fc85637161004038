"""How a run ends in the terminal: a handful of figures, and then its verdict."""

import textwrap
from collections.abc import Iterator

from eddict.reporting.groups import group_runs
from eddict.reporting.run import Run
from eddict.reporting.text import show_number, show_row
from eddict.reporting.verdict import Verdict, judge

WIDTH = 80

_FIGURES = (
    "policy_coverage",
    "episodic_coverage",
    "rooms",
    "cumulative_rooms",
    "return",
    "steering",
    "code_error",
)


def verdict_of(run: Run) -> Verdict:
    [group] = group_runs([run])
    return judge(group)


def ending(run: Run) -> Iterator[str]:
    yield show_row("run", str(run.folder.path))
    yield show_row("report", str(run.folder.report))
    yield show_row("train_frames", f"{run.figures.get('train_frames', run.logged):,}")
    for name in filter(run.figures.__contains__, _FIGURES):
        controls = {control: c[name] for control, c in run.controls.items() if name in c}
        if name != "return" or run.figures[name] or any(controls.values()):
            beside = ", ".join(f"{n} {show_number(value)}" for n, value in controls.items())
            yield show_row(name, show_number(run.figures[name]) + f" ({beside})" * bool(beside))
    if run.position_r2:
        yield show_row("position_r2", ", ".join(map(show_number, run.position_r2)))

    verdict = verdict_of(run)
    yield from ("", _fill(verdict.headline))
    yield from (_fill(sentence, "- ") for sentence in verdict.evidence)
    if verdict.advice:
        yield from ("", "What to try:", *(_fill(advice, "- ") for advice in verdict.advice))


def _fill(text: str, bullet: str = "") -> str:
    hanging = " " * len(bullet)
    return textwrap.fill(
        text, WIDTH, initial_indent=bullet, subsequent_indent=hanging, break_on_hyphens=False
    )
