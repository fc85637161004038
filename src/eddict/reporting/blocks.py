"""The parts of a page. `page.html` shows each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eddict.plane import Plane, fit_square
from eddict.reporting.figures import Figure
from eddict.reporting.table import Table


class Text(NamedTuple):
    words: str
    tag: str = "p"


class Flags(NamedTuple):
    items: Sequence[str]


class Facts(NamedTuple):
    values: Mapping[str, str]


class Folded(NamedTuple):
    """Hidden until the reader asks for it."""

    summary: str
    block: Table | Facts


class PointerMap(NamedTuple):
    """Pointing at a code shows its frame. All is in the markup, so no name meets `pointer.js`."""

    title: str
    colour: str
    codes: np.ndarray  # [n, d]
    frames: list[bytes]  # a PNG for each

    @property
    def plane(self) -> Plane:
        return Plane.of(self.codes)

    def dots(self, side: int, margin: int) -> Iterator[tuple[str, str, str, bytes]]:
        points = margin + (side - 2 * margin) * fit_square(self.plane.project(self.codes) * (1, -1))
        for (x, y), code, frame in zip(points, self.codes, self.frames, strict=True):
            yield f"{x:.1f}", f"{y:.1f}", ", ".join(f"{number:z.2f}" for number in code), frame


Block = Text | Flags | Facts | Folded | PointerMap | Table | Figure
