"""Where each skill leads."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps

from eddict.reporting.figures import Cell, Figure, Grid
from eddict.reporting.showcase import Showcase


def skill_paths(cases: Sequence[Showcase]) -> Iterator[Figure]:
    """On one scale for all methods. A body on a line is drawn against time."""
    if not (shown := [(case.title, case.paths) for case in cases if case.paths is not None]):
        return
    edge = 1.05 * max(1.0, *(float(abs(paths).max()) for _, paths in shown))
    grid = Grid([title for title, _ in shown], 3, Cell(2.8, 2.8))
    for axes, (_, paths) in zip(grid.panels, shown, strict=True):
        is_planar = paths.shape[-1] > 1
        for path in paths:
            x, y = path[:, 0], path[:, 1] if is_planar else np.arange(len(path))
            turn = np.arctan2(y[-1], x[-1]) / np.pi if is_planar else x[-1] / edge
            axes.plot(x, y, color=colormaps["turbo"](0.5 + 0.5 * turn), linewidth=1)
        axes.set(xlim=(-edge, edge), ylim=(-edge, edge) if is_planar else None)
        grid.label(axes, "true x", "true y" if is_planar else "step")
    caption = (
        "The episodes behind policy coverage. Each line holds one skill, without exploration "
        "noise, and is coloured by where it ends. A method without skills just plays its policy."
    )
    yield Figure("skills", caption, grid)
