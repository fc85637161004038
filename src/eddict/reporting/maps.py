"""Figures of codes against the truth, with one environment's methods side by side."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from eddict.acting.scores import norm_correlation
from eddict.plane import Plane
from eddict.reporting.figures import Cell, Figure, Grid
from eddict.reporting.showcase import Showcase

MAX_DOTS = 2500  # the states were saved in random order


def code_maps(cases: Sequence[Showcase]) -> Iterator[Figure]:
    panels = [
        (f"{title}\ncoloured by {kind} {axis}", states.codes[:MAX_DOTS], values[:MAX_DOTS])
        for title, _, states, *_ in cases
        if states
        for kind, columns in (("true", states.position), ("distractor", states.distractor))
        for axis, values in zip("xy", columns.T, strict=False)
    ]
    if not panels:
        return
    grid = Grid([panel[0] for panel in panels], 4, Cell(1.7, 1.7, right=0.7))
    for axes, (_, codes, values) in zip(grid.panels, panels, strict=True):
        plane = Plane.of(codes)
        x, y = plane.project(codes).T
        dots = axes.scatter(x, y, c=values, s=5, linewidths=0, cmap="viridis", rasterized=True)
        axes.set_aspect("equal", adjustable="datalim")
        grid.label(axes, *plane.labels)
        grid.colour_bar(axes, dots, "", ticks=MaxNLocator(3))
    caption = (
        "Each dot is the code of one state, coloured by a true coordinate. A smooth gradient means "
        "that the codes track it; a speckle means that they ignore it."
    )
    yield Figure("codes", caption, grid)


def norm_against_distance(cases: Sequence[Showcase]) -> Iterator[Figure]:
    panels = [
        (f"{title}\nrank correlation {correlation:z.2f}", colour, states)
        for title, colour, states, *_ in cases
        if states and (correlation := norm_correlation(states.codes, states.distance)) is not None
    ]
    if not panels:
        return
    grid = Grid([panel[0] for panel in panels], 4, Cell(2.4, 1.9))
    for axes, (_, colour, states) in zip(grid.panels, panels, strict=True):
        distance, norm = states.distance[:MAX_DOTS], np.linalg.norm(states.codes[:MAX_DOTS], axis=1)
        axes.plot(distance, norm, ".", color=colour, markersize=2, alpha=0.5, rasterized=True)
        grid.label(axes, "distance from the start", "norm of the code")
    caption = (
        "The norm of each code, against the straight line from the start to its state. In a game "
        "with rooms, only the first room counts."
    )
    yield Figure("norm", caption, grid)
