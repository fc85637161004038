"""Where each skill leads."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from eddict.reporting.figures import Cell, Figure, Grid, Panel
from eddict.reporting.showcase import Showcase


def skill_paths(cases: Sequence[Showcase]) -> Iterator[Figure]:
    """On one scale for all methods. A body on a line is drawn against time."""
    if not (shown := [(case.title, case.paths) for case in cases if case.paths is not None]):
        return
    edge = 1.05 * max(1.0, *(float(abs(paths).max()) for _, paths in shown))
    panels = [Panel(title, functools.partial(_draw, paths, edge)) for title, paths in shown]
    caption = (
        "The episodes behind policy coverage. Each line holds one skill, without exploration "
        "noise, and is coloured by where it ends. A method without skills just plays its policy."
    )
    yield Figure("skills", "Where the skills lead", caption, panels, Cell(2.3, 2.3, 0.65), 3)


def _draw(paths: np.ndarray, edge: float, grid: Grid, axes: Axes) -> None:
    is_planar = paths.shape[-1] > 1
    for path in paths:
        x, y = path[:, 0], path[:, 1] if is_planar else np.arange(len(path))
        turn = np.arctan2(y[-1], x[-1]) / np.pi if is_planar else x[-1] / edge
        axes.plot(x, y, color=colormaps["turbo"](0.5 + 0.42 * turn), linewidth=1, rasterized=True)
    axes.set(xlim=(-edge, edge), ylim=(-edge, edge) if is_planar else None)
    grid.label(axes, "true x, in metres", "true y, in metres" if is_planar else "step")
