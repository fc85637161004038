"""Figures made of the environment's own pictures, with its methods side by side."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import FuncFormatter

from eddict.envs.screens import Extent
from eddict.reporting.figures import Cell, Figure, Grid
from eddict.reporting.showcase import Showcase
from eddict.reporting.text import show_count
from eddict.store.pictures import Room, from_png

QUARTILES = 4


def norm_quartiles(cases: Sequence[Showcase]) -> Iterator[Figure]:
    panels = []
    for title, _, _, pictures, _ in cases:
        if pictures and len(pictures.frames) >= QUARTILES:
            norms = np.linalg.norm(pictures.codes, axis=1)
            for rows in np.array_split(np.argsort(norms), QUARTILES):
                brightest = np.max([from_png(pictures.frames[row]) for row in rows], axis=0)
                span = f"norms {norms[rows[0]]:.2f} to {norms[rows[-1]]:.2f}"
                panels.append((f"{title}\n{span}", brightest))
    if not panels:
        return
    grid = Grid([title for title, _ in panels], QUARTILES, Cell(2.3, 2.3, 0.15, 0.15, 0.1))
    for axes, (_, picture) in zip(grid.panels, panels, strict=True):
        axes.imshow(picture, interpolation="none")
        axes.set_axis_off()
    caption = (
        "Frames sorted by the norm of their codes into quartiles. Each picture is the pixel-wise "
        "maximum of one quartile, and so shows all the places in it."
    )
    yield Figure("quartiles", caption, grid)


def heat_maps(cases: Sequence[Showcase]) -> Iterator[Figure]:
    shown = [(case.title, case.pictures) for case in cases if case.pictures]
    panels = [
        (title, room, pictures.extent) for title, pictures in shown for room in pictures.rooms
    ]
    if not panels:
        return
    has_rooms = any(room.number for _, room, _ in panels)
    titles = [f"{title}\nroom {room.number}" if has_rooms else title for title, room, _ in panels]
    grid, columns = Grid(titles, 4, Cell(2.3, 2.3, left=0.65, right=0.7)), min(4, len(panels))
    top = np.log10(max(10, *(room.steps.max() for _, room, _ in panels)))
    for index, (axes, (_, room, extent)) in enumerate(zip(grid.panels, panels, strict=True), 1):
        heat = _draw_room(axes, room, extent, top)
        grid.label(axes, "true x", "true y")
        if index % columns == 0:
            powers = FuncFormatter(lambda power, _: show_count(10**power))
            grid.colour_bar(axes, heat, "steps", ticks=range(int(top) + 1), format=powers)
    caption = "Where the agent spent the steps of its final evaluation."
    yield Figure("visits", caption, grid)


def _draw_room(axes: Axes, room: Room, extent: Extent, top: float) -> AxesImage:
    """Colours show the logarithm of the steps, from 0 to `top`."""
    show = functools.partial(
        axes.imshow, extent=extent, aspect="auto", interpolation="none", vmin=0
    )
    if room.screen:  # in pale grey, so that the only colours are those of the counts
        show(from_png(room.screen).mean(axis=2), cmap="Greys", vmax=300)
    return show(np.ma.log10(room.steps), cmap="plasma", vmax=top, alpha=0.85)
