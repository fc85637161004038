"""The figures that stand beside a result: the paper's, and our own count of two random controls.

The paper is Hansen et al. (2021), "Entropic Desired Dynamics for Intrinsic Control". Its agents
see pixels. The figures are in `published.csv`.
"""

import csv
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

from eddict.reporting.estimates import Estimate

# The paper's "lifetime coverage" counts all of training, as our cumulative coverage does.
METRICS = ("episodic_coverage", "cumulative_coverage", "return")
CONTROLS = ("random", "random_held")

# Each source's name, frames and seeds. The final paper gives the better of d = 2 and d = 4, and the
# submission has the only figures for VIC. The controls are those of
# results/scout_atari.jsonl.
_SOURCES = {
    "final": ("paper", 10**9, 10),
    "submission": ("paper's submission", 250 * 10**6, 3),
    "control": ("our control, not the paper's", None, 3),
}


class Quote(NamedTuple):
    method: str
    source: str
    frames: int | None  # of training
    seeds: int
    figures: dict[str, Estimate]


def published(game: str) -> list[Quote]:
    """The paper's rows for a game, if it has any. The first is its headline."""
    return [quote for quote in _quotes(game) if quote.method not in CONTROLS]


def controls(game: str) -> list[Quote]:
    return [quote for quote in _quotes(game) if quote.method in CONTROLS]


def _quotes(game: str) -> Iterator[Quote]:
    table = resources.files(__package__).joinpath("published.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(table.splitlines()):
        if row["game"] == game:
            figures = {m: _estimate(*map(float, row[m].split("±"))) for m in METRICS if row[m]}
            yield Quote(row["method"], *_SOURCES[row["source"]], figures)


def _estimate(value: float, spread: float | None = None) -> Estimate:
    return Estimate(value, None if spread is None else (value - spread, value + spread))
