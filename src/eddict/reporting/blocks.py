"""The parts of a page. `page.html` shows each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eddict.plane import Plane, fit_square
from eddict.reporting.figures import Figure
from eddict.reporting.table import Table
from eddict.reporting.terms import Term
from eddict.reporting.verdict import Verdict


class Text(NamedTuple):
    words: str
    tag: str = "p"


class Flags(NamedTuple):
    items: Sequence[str]


class Facts(NamedTuple):
    values: Mapping[str, str]


class Glossary(NamedTuple):
    terms: Sequence[Term]


class Card(NamedTuple):
    subject: str  # empty if the report has no other
    verdict: Verdict


class Bar(NamedTuple):
    label: str
    value: float
    is_reference: bool = False


class BarChart(NamedTuple):
    term: Term
    direction: str
    bars: Sequence[Bar]

    def span(self, value: float) -> tuple[float, float]:
        """Where its bar starts and how long that is, in percent. One end is at zero."""
        values = [0, *(bar.value for bar in self.bars)]
        unit = (max(values) - min(values) or 1) / 100
        return (min(value, 0) - min(values)) / unit, abs(value) / unit


class Bars(NamedTuple):
    charts: Sequence[BarChart]


class Folded(NamedTuple):
    """Hidden until the reader asks for it, or prints the page."""

    summary: str
    block: Table | Facts | Glossary


class PointerMap(NamedTuple):
    """Pointing at a code shows its frame. All is in the markup, so no name meets `pointer.js`."""

    title: str
    about: str  # its frames
    codes: np.ndarray  # [n, d]
    frames: list[bytes]  # a PNG for each

    @property
    def plane(self) -> Plane:
        return Plane.of(self.codes)

    def dots(self, side: int, margin: int) -> Iterator[tuple[str, str, str, bytes]]:
        points = margin + (side - 2 * margin) * fit_square(self.plane.project(self.codes) * (1, -1))
        for (x, y), code, frame in zip(points, self.codes, self.frames, strict=True):
            yield f"{x:.1f}", f"{y:.1f}", ", ".join(f"{number:z.2f}" for number in code), frame


Block = Text | Flags | Facts | Glossary | Card | Bars | Folded | PointerMap | Table | Figure
