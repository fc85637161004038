"""A figure as a grid of panels. It uses no pyplot, so it needs no display and leaves no state.

Sizes are in inches and fixed ahead: Matplotlib's own layout would draw every figure twice.
"""

import functools
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.figure
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from eddict.reporting.text import one_line

DPI = 100
LETTERS_PER_INCH = 12
TICKS_PER_INCH = 1.7
LINE = 0.18  # the height of a line of text

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a name such as $x$ stays text
}


@contextmanager
def house_style() -> Iterator[None]:
    """Figures are made and saved in this, whatever the user's own Matplotlib settings are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Cell(NamedTuple):
    """The size of a panel, and of the margins that hold its labels."""

    width: float
    height: float
    left: float = 0.75
    right: float = 0.15
    below: float = 0.5


class Grid:
    def __init__(
        self, titles: Sequence[str], columns: int, cell: Cell, legend: Sequence[Artist] = ()
    ) -> None:
        """Has a panel for each of `titles`, in `panels`, and a `legend` for them all."""
        self._cell, across = cell, cell.left + cell.width + cell.right
        titles = [_wrap(title, across - 0.3) for title in titles]
        columns = min(columns, len(titles))
        width, rows = columns * across, math.ceil(len(titles) / columns)
        down = cell.below + cell.height + 0.15 + LINE * max(map(_lines, titles))

        labels = [_wrap(str(key.get_label()), width - 0.8) for key in legend]
        longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
        legend_columns = max(1, int(width / (0.8 + longest / LETTERS_PER_INCH)))
        legend_lines = math.ceil(len(labels) / legend_columns) * max(map(_lines, labels), default=0)
        height = rows * down + 1.15 * LINE * legend_lines + 0.1
        self.figure = matplotlib.figure.Figure((width, height), DPI)
        if legend:
            self.figure.legend(
                legend, labels, loc="upper center", ncols=legend_columns, handlelength=3.5
            )

        self.panels: list[Axes] = []
        for index, title in enumerate(titles):
            row, column = divmod(index, columns)
            left, bottom = column * across + cell.left, (rows - 1 - row) * down + cell.below
            self.panels.append(self._axes(left, bottom, cell.width))
            self.panels[-1].set_title(title)

    def label(self, axes: Axes, x: str, y: str) -> None:
        cell = self._cell
        axes.set(xlabel=x, ylabel=y)
        axes.xaxis.set_label_coords(0.5, -0.27 / cell.height)
        axes.yaxis.set_label_coords((0.18 - cell.left) / cell.width, 0.5)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.locator_params("x", nbins=round(TICKS_PER_INCH * cell.width))

    def colour_bar(self, axes: Axes, coloured: Any, label: str, **style: Any) -> None:
        """In the panel's right margin."""
        box = axes.get_position(original=True)
        right, bottom = self.figure.get_size_inches() * (box.x1, box.y0)
        bar = self.figure.colorbar(coloured, self._axes(right + 0.06, bottom, 0.09), **style)
        bar.set_label(label)
        bar.ax.yaxis.set_label_coords((self._cell.right - 0.26) / 0.09, 0.5)

    def _axes(self, left: float, bottom: float, width: float) -> Axes:
        x, y = self.figure.get_size_inches()
        return self.figure.add_axes((left / x, bottom / y, width / x, self._cell.height / y))


class Figure:
    """A finished figure, with the words that go beside it."""

    def __init__(self, name: str, caption: str, grid: Grid) -> None:
        self.name, self.caption, self.figure = name, caption, grid.figure

    @functools.cached_property
    def png(self) -> bytes:
        return self._save(format="png")

    @property
    def pdf(self) -> bytes:
        return self._save(format="pdf", dpi=1.5 * DPI, metadata={"CreationDate": None})

    def _save(self, **options: Any) -> bytes:
        file = io.BytesIO()
        with house_style():
            self.figure.savefig(file, **options)
        return file.getvalue()


def _wrap(text: str, inches: float) -> str:
    letters = int(inches * LETTERS_PER_INCH)
    return "\n".join(textwrap.fill(one_line(line), letters) for line in text.split("\n"))


def _lines(text: str) -> int:
    return text.count("\n") + 1
