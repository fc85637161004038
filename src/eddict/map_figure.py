"""The picture that `Agent.plot` gives."""

import io

import numpy as np
from matplotlib.figure import Figure

from eddict.plane import Plane


class CellFigure(Figure):
    """It shows itself in a notebook, where a plain figure does so only once pyplot is in use."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def map_figure(title: str, nodes: np.ndarray | None, path: np.ndarray | None) -> Figure:
    """From the [n, d] codes of the places that training visited, and the [T, d] of a path."""
    plane = Plane.of(np.vstack([codes for codes in (nodes, path) if codes is not None]))
    figure = CellFigure((5, 5), layout="constrained")
    axes = figure.add_subplot(xlabel=plane.labels[0], ylabel=plane.labels[1])
    axes.set_title(title, parse_math=False)
    axes.set_aspect("equal", adjustable="datalim")
    if nodes is not None:
        axes.plot(
            *plane.project(nodes).T, ".", color="0.75", markersize=3, label="seen in training"
        )
    if path is not None:
        points = plane.project(path)
        axes.plot(*points.T, color="#0072b2", label="path")
        axes.plot(*points[0], "o", color="#009e73", label="start")
        axes.plot(*points[-1], "s", color="#d55e00", label="end")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
