"""How each group is drawn: a colour and a marker for its method, and dashes for its variant."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap

from eddict.methods import METHODS
from eddict.reporting.groups import Group, split

# From Okabe and Ito's and from Paul Tol's schemes. No twenty colours are distinct to every
# reader, so markers differ as well.
COLOURS = (
    *("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#332288", "#999933"),
    *("#882255", "#44AA99", "#AA4499", "#000000", "#888888", "#117733", "#DDCC77", "#CC6677"),
    *("#663333", "#EE3377", "#225555", "#EE7733"),
)
_MARKERS = "os^DvPX<>*hpd"
DASHES = (
    *("-", "--", ":", "-."),
    *((0, pattern) for pattern in ((7, 2), (4, 1, 1, 1, 1, 1), (1, 3), (7, 2, 1, 2))),
)
# Dots are drawn as pixels, so one set of colours must show on both a light and a dark page.
DOTS = "#3d8fc4"
GRADIENT = ListedColormap(colormaps["plasma"](np.linspace(0.2, 0.88, 128)))


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: Any


def looks(groups: Sequence[Group]) -> dict[str, Look]:
    """By label. A built-in method looks the same in every report."""
    methods = [*METHODS, *sorted({group.method for group in groups} - METHODS.keys())]
    found = {}
    for method, variants in split(groups, lambda group: group.method).items():
        index = methods.index(method)
        colour = COLOURS[index % len(COLOURS)]
        for variant, label in enumerate(sorted({group.label for group in variants})):
            lap, dashes = divmod(variant, len(DASHES))
            found[label] = Look(colour, _MARKERS[(index + lap) % len(_MARKERS)], DASHES[dashes])
    return found
