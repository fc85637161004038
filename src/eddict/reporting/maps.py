"""Figures of codes against the truth, with one environment's methods side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from eddict.acting.evaluation import Map
from eddict.acting.scores import norm_correlation
from eddict.plane import Plane
from eddict.reporting.figures import Cell, Figure, Grid, Panel
from eddict.reporting.palette import DOTS, GRADIENT
from eddict.reporting.showcase import Showcase

MAX_DOTS = 2500  # the states were saved in random order


def code_maps(cases: Sequence[Showcase]) -> Iterator[Figure]:
    panels = [
        Panel(f"{title}\ncoloured by {kind} {axis}", partial(_draw_codes, states.codes, values))
        for title, states, *_ in cases
        if states
        for kind, columns in (("true", states.position), ("distractor", states.distractor))
        for axis, values in zip("xy", columns.T, strict=False)
    ]
    caption = (
        "Each dot is the code of one state, coloured by a true coordinate. A smooth gradient means "
        "that the codes track it; a speckle means that they ignore it. The map may be turned or "
        "mirrored."
    )
    if panels:
        cell = Cell(1.8, 1.8, right=0.65, left=0.65)
        yield Figure("codes", "What the codes follow", caption, panels, cell)


def norm_against_distance(cases: Sequence[Showcase]) -> Iterator[Figure]:
    panels = [
        Panel(f"{title}\nrank correlation {correlation:z.2f}", partial(_draw_norms, states))
        for title, states, *_ in cases
        if states and (correlation := norm_correlation(states.codes, states.distance)) is not None
    ]
    caption = (
        "Each dot is one state: the norm, or length, of its code against its true distance from "
        "the start, in a straight line. The dots rise to the right if farther states have longer "
        "codes. In a game with rooms, only the first room counts."
    )
    if panels:
        yield Figure("norm", "Code norm against distance", caption, panels, Cell(2.2, 1.9))


def _draw_codes(codes: np.ndarray, values: np.ndarray, grid: Grid, axes: Axes) -> None:
    plane = Plane.of(codes[:MAX_DOTS])
    x, y = plane.project(codes[:MAX_DOTS]).T
    dots = axes.scatter(x, y, 5, values[:MAX_DOTS], linewidths=0, cmap=GRADIENT, rasterized=True)
    axes.set_aspect("equal", adjustable="datalim")
    grid.label(axes, *plane.labels)
    grid.colour_bar(axes, dots, "", ticks=MaxNLocator(3))


def _draw_norms(states: Map, grid: Grid, axes: Axes) -> None:
    distance, norm = states.distance[:MAX_DOTS], np.linalg.norm(states.codes[:MAX_DOTS], axis=1)
    axes.plot(distance, norm, ".", color=DOTS, markersize=2, alpha=0.6, rasterized=True)
    grid.label(axes, "distance from the start", "norm of the code")
