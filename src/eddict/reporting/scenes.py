"""Figures made of the environment's own pictures, with its methods side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from eddict.envs.screens import Extent
from eddict.reporting.figures import Cell, Figure, Grid, Panel
from eddict.reporting.palette import GRADIENT
from eddict.reporting.showcase import Showcase
from eddict.reporting.text import show_count
from eddict.store.pictures import Room, from_png

QUARTILES = 4
CONTRAST = 24  # of 255: a pixel that differs by less is unchanged
MOVING, BRIGHT = 0.02, 0.15  # the shares of a frame that may be so, if it is to be overlaid

_DOT = np.pad(np.ones((3, 3), bool), 1)

_OVERLAID = "Each picture is the pixel-wise maximum of one quartile, and so shows all its places."
_SINGLE = (
    "Overlaid, a quartile's frames would be a smear, since too much moves or the background is "
    "bright. So each picture is the one frame in the middle of its quartile."
)


def norm_quartiles(cases: Sequence[Showcase]) -> Iterator[Figure]:
    """Frames that stand for numbers are left out: overlaid or alone, they show no place."""
    shown = [
        (case, np.linalg.norm(pictures.codes, axis=1), np.array([*map(from_png, pictures.frames)]))
        for case in cases
        if (pictures := case.pictures) and len(pictures.frames) >= QUARTILES
        if case.footage not in ("gauges", "cells")
    ]
    if not shown:
        return
    overlays, panels = all(_can_overlay(frames) for _, _, frames in shown), []
    for case, norms, frames in shown:
        for rows in np.array_split(np.argsort(norms), QUARTILES):
            picture = frames[rows].max(axis=0) if overlays else frames[rows[len(rows) // 2]]
            span = f"norms {norms[rows[0]]:.2f} to {norms[rows[-1]]:.2f}"
            panels.append(Panel(f"{case.title}\n{span}", partial(_draw_picture, picture)))
    caption = (
        "Frames are sorted into quartiles by the norm, or length, of their codes. On a good map "
        f"the last quartile lies farthest from the start. {_OVERLAID if overlays else _SINGLE} "
        f"{shown[0][0].about_frames}"
    )
    rows, columns = shown[0][2].shape[1:3]
    cell = Cell(1.65, 1.65 * min(rows / columns, 1.5), 0.02, 0.02, 0.05)
    yield Figure("quartiles", "From short codes to long ones", caption, panels, cell)


def heat_maps(cases: Sequence[Showcase]) -> Iterator[Figure]:
    rooms = [(c, room, c.pictures.extent) for c in cases if c.pictures for room in c.pictures.rooms]
    if not rooms:
        return
    has_rooms = any(room.number for _, room, _ in rooms)
    top = np.log10(max(10, *(room.steps.max() for _, room, _ in rooms)))
    panels = [
        Panel(
            case.title + f"\nroom {room.number}" * has_rooms,
            partial(_draw_room, room, extent, top, case.footage == "world"),
        )
        for case, room, extent in rooms
    ]
    caption = (
        "The places that the final evaluation visited, coloured by the steps spent in each, on a "
        "logarithmic scale."
    )
    if any(room.screen for _, room, _ in rooms):
        caption += " The grey picture is the scene without whatever moves in it."
    cell = Cell(1.95, 1.95, left=0.65, right=0.75)
    yield Figure("visits", "Where the agent went", caption, panels, cell)


def _can_overlay(frames: np.ndarray) -> bool:
    """A maximum shows only what is bright, small and in front of a still background."""
    levels = frames[:: max(1, len(frames) // 40)].max(axis=-1).astype(np.float32)
    background = np.median(levels, axis=0)
    moving = np.mean(abs(levels - background) > CONTRAST)
    return bool(moving < MOVING and np.mean(background > 127) < BRIGHT)


def _draw_picture(picture: np.ndarray, _: Grid, axes: Axes) -> None:
    axes.imshow(picture, interpolation="none")
    axes.set_axis_off()


def _draw_room(
    room: Room, extent: Extent, top: float, has_walls: bool, grid: Grid, axes: Axes
) -> None:
    """Colours show the logarithm of the steps, from 0 to `top`. They leave the scene in view."""
    show = partial(axes.imshow, extent=extent, aspect="auto", interpolation="none", vmin=0)
    heat = np.ma.log10(room.steps)
    if room.screen:  # in pale grey, so that the only colours are those of the counts
        show(screen := from_png(room.screen).mean(axis=2), cmap="Greys", vmax=300)
    if room.screen and has_walls:  # a bin may lie partly in one
        walls = np.ma.masked_less(screen, np.median(screen) + CONTRAST)
        show(walls, cmap="Greys", vmax=200, zorder=2)
    elif room.screen:  # each bin is a dot in its middle
        heat = heat.repeat(len(_DOT), axis=0).repeat(len(_DOT), axis=1)
        heat = np.ma.masked_where(~np.tile(_DOT, room.steps.shape), heat)
    dots = show(heat, cmap=GRADIENT, vmax=top)
    grid.label(axes, "true x", "true y")
    powers = FuncFormatter(lambda power, _: show_count(10**power))
    grid.colour_bar(axes, dots, "steps", ticks=range(int(top) + 1), format=powers)
