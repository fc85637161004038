"""A figure as panels: in a grid for a file, and one by one for a page, where they reflow.

It uses no pyplot, so it needs no display and leaves no state.
Sizes are in inches and fixed ahead: Matplotlib's own layout would draw every figure twice.
"""

import functools
import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from eddict.reporting.inline_svg import inline_svg
from eddict.reporting.palette import Look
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
    "svg.fonttype": "none",
    "svg.hashsalt": "eddict",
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

    @property
    def across(self) -> float:
        return self.left + self.width + self.right


class Grid:
    def __init__(
        self, titles: Sequence[str], columns: int, cell: Cell, keys: Mapping[str, Look]
    ) -> None:
        """Has a panel for each of `titles`, in `panels`, and a legend of `keys` for them all."""
        self._cell, across = cell, cell.across
        titles = [_wrap(title, across - 0.3) for title in titles]
        columns = min(columns, len(titles))
        width, rows = columns * across, math.ceil(len(titles) / columns)
        above = 0.15 + LINE * max(map(_lines, titles)) if any(titles) else 0
        down = cell.below + cell.height + above

        legend = [Line2D([], [], **look._asdict()) for look in keys.values()]
        labels = [_wrap(label, width - 0.8) for label in keys]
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


class Panel(NamedTuple):
    title: str
    draw: Callable[[Grid, Axes], None]
    note: str = ""  # beneath it, on a page


@dataclass(eq=False)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    panels: Sequence[Panel]
    cell: Cell
    columns: int = 4  # in its files
    keys: Mapping[str, Look] = field(default_factory=dict)

    @functools.cached_property
    def figure(self) -> matplotlib.figure.Figure:
        with house_style():
            grid = Grid([panel.title for panel in self.panels], self.columns, self.cell, self.keys)
            for axes, panel in zip(grid.panels, self.panels, strict=True):
                panel.draw(grid, axes)
        return grid.figure

    def panel_svg(self, panel: Panel) -> str:
        """Without its title, which a page wraps as it does any text."""
        with house_style():
            grid = Grid([""], 1, self.cell, {})
            panel.draw(grid, grid.panels[0])
            return inline_svg(grid.figure)

    @staticmethod
    def key_svg(look: Look) -> str:
        with house_style():
            key = matplotlib.figure.Figure((0.5, 0.14))
            key.add_artist(Line2D([0, 0.5, 1], [0.5] * 3, markevery=[1], **look._asdict()))
            return inline_svg(key)

    @property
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
