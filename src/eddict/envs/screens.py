"""How true positions relate to an environment's picture. Only evaluation and reports read this."""

from typing import NamedTuple

import numpy as np

from eddict.envs.spec import ROOM_SHIFT, EnvSpec

ATARI_WIDTH, ATARI_HEIGHT = 160, 210
POINT_MASS_EDGE = 1.04  # its camera sees a little of the fence


class Extent(NamedTuple):
    """The true coordinates of a picture's edges."""

    left: float
    right: float
    bottom: float
    top: float


class _Avatar(NamedTuple):
    """Its middle is drawn in column `column + x` and row `row + rows_per_y * y`."""

    column: float
    row: float
    rows_per_y: float


# Fitted to where each avatar's colours appear during random play.
_AVATARS = {
    "berzerk": _Avatar(7, 15, 1),
    "bowling": _Avatar(12, 158, -2),
    "boxing": _Avatar(12, 59, 1),
    "frostbite": _Avatar(4, 39, 1),
    "hero": _Avatar(4, 147, -1),
    "montezuma_revenge": _Avatar(3, 318, -1),
    "ms_pacman": _Avatar(-8, 6, 1),
    "private_eye": _Avatar(3, 183, -1),
    "qbert": _Avatar(0, 3, 1),
    "seaquest": _Avatar(8, 39, 1),
    "yars_revenge": _Avatar(4, 11, 1),
}


def extent_of(spec: EnvSpec) -> Extent | None:
    """None where it is not known how positions lie on the picture."""
    if spec.scatter:
        edge = POINT_MASS_EDGE if spec.settings.obs == "pixels" else 1
        return Extent(-edge, edge, -edge, edge)
    if spec.family != "atari" or spec.settings.env not in _AVATARS:
        return None
    column, row, rows_per_y = _AVATARS[spec.settings.env]
    bottom, top = (ATARI_HEIGHT - row) / rows_per_y, -row / rows_per_y
    return Extent(-column, ATARI_WIDTH - column, bottom, top)


def room_of(spec: EnvSpec, cells: np.ndarray) -> np.ndarray:
    """The room of each coverage cell; 0 where there are none."""
    return cells >> ROOM_SHIFT if spec.has_rooms else np.zeros_like(cells)
