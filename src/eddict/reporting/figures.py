"""The figures of a report. They use no pyplot, so they need no display and leave no state."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from eddict.acting.evaluation import Map

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7")

# A panel's title, then a label for each metric in it. A list metric draws an x and a y curve.
_PANELS = {
    "Code error (0.5 is no control)": {"train_code_error": "replay", "code_error": "evaluator"},
    "R² of a linear read-out": {"position_r2": "position", "distractor_r2": "distractor"},
    "Control (nats)": {
        "mutual_information": "mutual information",
        "goal_entropy": "H[z]",
        "goal_entropy_given_state": "H[z|s]",
    },
    "Episodic coverage": {"episodic_coverage": ""},
    "Coverage of all evaluations so far": {"cumulative_coverage": ""},
    "Return": {"return": ""},
}

Curve = tuple[str, list[int], list[float]]


def _curves(lines: Sequence[dict[str, Any]], metrics: dict[str, str]) -> list[Curve]:
    found: dict[str, Curve] = {}
    for metric, label in metrics.items():
        for line in lines:
            value = line.get(metric)
            parts = zip("xy", value, strict=False) if isinstance(value, list) else [("", value)]
            for axis, number in parts:
                if number is not None:
                    name = f"{label} {axis}".strip()
                    _, frames, values = found.setdefault(name, (name, [], []))
                    frames.append(line["frames"])
                    values.append(number)
    return list(found.values())


def learning_curves(lines: Sequence[dict[str, Any]]) -> Figure:
    """A panel for each group of metrics that the run has."""
    panels = {title: _curves(lines, metrics) for title, metrics in _PANELS.items()}
    panels = {title: curves for title, curves in panels.items() if curves}
    rows = math.ceil(len(panels) / 3)
    figure = Figure(figsize=(12, 3.2 * rows), layout="constrained")
    for index, (title, curves) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 3, index)
        for (label, frames, values), colour in zip(curves, _COLOURS, strict=False):
            marker = "o" if len(frames) < 30 else None
            axes.plot(frames, values, color=colour, label=label, marker=marker, markersize=4)
        axes.set(title=title, xlabel="training frames", xlim=(0, 1.03 * lines[-1]["frames"]))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        if curves[0][0]:
            axes.legend(frameon=False)
    return figure


def code_map(states: Map) -> Figure:
    """Codes, coloured by each true coordinate. A smooth gradient means that they track it."""
    points, labels = _plane(states.codes)
    colourings = [
        (f"{kind} {axis}", values)
        for kind, columns in (("true", states.position), ("distractor", states.distractor))
        for axis, values in zip("xy", columns.T, strict=False)
    ]
    figure = Figure(figsize=(max(3.4 * len(colourings), 10), 3.6), layout="constrained")
    for index, (title, values) in enumerate(colourings, 1):
        axes = figure.add_subplot(1, len(colourings), index)
        dots = axes.scatter(points[:, 0], points[:, 1], c=values, s=5, linewidths=0, cmap="viridis")
        axes.set(title=f"Coloured by {title}", xlabel=labels[0], ylabel=labels[1])
        axes.set_aspect("equal", adjustable="datalim")
        axes.locator_params(nbins=4)
        figure.colorbar(dots, ax=axes)
    return figure


def _plane(codes: np.ndarray) -> tuple[np.ndarray, tuple[str, str]]:
    """[n, d] codes as [n, 2] points, with the names of the two axes."""
    if codes.shape[1] == 1:
        return np.pad(codes, ((0, 0), (0, 1))), ("code", "")
    if codes.shape[1] == 2:
        return codes, ("code 1", "code 2")
    centred = codes - codes.mean(0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
    return centred @ directions, ("principal component 1", "principal component 2")
