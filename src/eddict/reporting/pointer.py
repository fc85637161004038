"""The map to play with: pointing at a code shows the frame that it stands for."""

import html
from typing import NamedTuple

import numpy as np

from eddict.reporting.plane import Plane, fit_square
from eddict.reporting.text import as_base64

SIDE, MARGIN = 300, 26  # in the drawing's own units


class PointerMap(NamedTuple):
    """`pointer.js` gives it life. It is all in the markup, so no name ever meets a script."""

    title: str
    colour: str
    codes: np.ndarray  # [n, d]
    frames: list[bytes]  # a PNG for each

    def html(self) -> str:
        plane = Plane.of(self.codes)
        points = MARGIN + (SIDE - 2 * MARGIN) * fit_square(plane.project(self.codes) * (1, -1))
        dots = "".join(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" data-frame="{as_base64(frame)}" '
            f'data-code="{", ".join(f"{number:z.2f}" for number in code)}"/>'
            for (x, y), code, frame in zip(points, self.codes, self.frames, strict=True)
        )
        middle, (across, up) = SIDE // 2, plane.labels
        return (
            f'<figure class="pointer"><svg viewBox="0 0 {SIDE} {SIDE}" tabindex="0" role="img" '
            f'aria-label="A map of codes"><g fill="{self.colour}">{dots}</g>'
            f'<text x="{middle}" y="{SIDE - 6}">{across}</text>'
            f'<text transform="translate(14 {middle}) rotate(-90)">{up}</text>'
            '<circle class="ring" r="7"/></svg><img alt="The frame of the chosen code">'
            f"<figcaption>{html.escape(self.title)}: <output></output></figcaption></figure>"
        )
