"""Figures of metrics against training frames."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from eddict.reporting.figures import Cell, Figure, Grid
from eddict.reporting.groups import Group, by_env
from eddict.reporting.palette import DASHES, Look, looks
from eddict.reporting.run import Curve
from eddict.reporting.text import show_count

MAX_POINTS = 200
SLACK = 0.05  # seeds log at slightly different frames, so each counts this far past its ends

_CELL = Cell(3.1, 2.0)


class _Topic(NamedTuple):
    name: str
    title: str
    unit: str
    metrics: dict[str, str]  # with what tells each from the topic's others


_TOPICS = (
    _Topic("policy_coverage", "Policy coverage", "cells", {"policy_coverage": ""}),
    _Topic("episodic_coverage", "Episodic coverage", "positions", {"episodic_coverage": ""}),
    _Topic("lifetime_coverage", "Lifetime coverage", "positions", {"cumulative_coverage": ""}),
    _Topic("return", "Return", "score of an episode", {"return": ""}),
    _Topic(
        "control",
        "Control",
        "nats",
        {
            "goal_entropy": "H[z]",
            "goal_entropy_given_state": "H[z|s]",
            "mutual_information": "mutual information",
        },
    ),
    _Topic(
        "code_error",
        "Code error",
        "0.5 is no control",
        {"code_error": "evaluator", "train_code_error": "replay"},
    ),
    _Topic(
        "read_out",
        "Linear read-out",
        "R²",
        {
            "position_r2/0": "x",
            "position_r2/1": "y",
            "distractor_r2/0": "distractor x",
            "distractor_r2/1": "distractor y",
        },
    ),
    _Topic("accuracy", "Predictor's accuracy", "share of replay", {"train_accuracy": ""}),
)


class _Line(NamedTuple):
    label: str
    look: Look
    seeds: list[Curve]


class _Panel(NamedTuple):
    title: str
    unit: str
    lines: list[_Line]


def training_curves(groups: Sequence[Group]) -> Iterator[Figure]:
    """One figure for one environment; for several, one for each topic."""
    styles, envs, alone = looks(groups), by_env(groups), len(groups) == 1
    figures: dict[tuple[str, str], list[_Panel]] = {}
    for topic in _TOPICS:
        key = (topic.name, topic.title) if len(envs) > 1 else ("training", "Metrics")
        panels = _overlay(topic, groups[0], styles) if alone else _compare(topic, envs, styles)
        figures.setdefault(key, []).extend(panel for panel in panels if panel.lines)
    for (name, title), shown in figures.items():
        if not shown:
            continue
        lines = [line for panel in shown for line in panel.lines]
        keys = {
            line.label: Line2D([], [], label=line.label, **line.look._asdict()) for line in lines
        }
        legend = [] if alone else list(keys.values())
        grid = Grid([panel.title for panel in shown], 3, _CELL, legend)
        end = max(curve.frames.max() for line in lines for curve in line.seeds)
        for axes, panel in zip(grid.panels, shown, strict=True):
            _draw(axes, panel, end if len(envs) == 1 else None)
            grid.label(axes, "training frames", panel.unit)
            if alone and panel.lines[0].label:
                low, high = axes.get_ylim()
                axes.set_ylim(top=high + 0.3 * (high - low))  # room for the legend
                axes.legend(loc="upper left", ncols=2, fontsize=8, handlelength=3, borderpad=0)
        caption = f"{title} over training."
        if any(len(line.seeds) > 1 for line in lines):
            caption += " A line is the mean of the seeds that got so far, and a band their range."
        yield Figure(name, caption, grid)


def _overlay(topic: _Topic, group: Group, styles: dict[str, Look]) -> Iterator[_Panel]:
    """A lone group's metrics share a panel."""
    lines = [
        _Line(label, styles[group.label]._replace(linestyle=dashes, marker=marker), seeds)
        for (metric, label), dashes, marker in zip(
            topic.metrics.items(), DASHES, "os^D", strict=False
        )
        if (seeds := _seeds(group, metric))
    ]
    yield _Panel(topic.title, topic.unit, lines)


def _compare(
    topic: _Topic, envs: dict[str, list[Group]], styles: dict[str, Look]
) -> Iterator[_Panel]:
    for metric, label in topic.metrics.items():
        title = f"{topic.title}: {label}" if label else topic.title
        for env, rivals in envs.items():
            lines = [_Line(g.label, styles[g.label], s) for g in rivals if (s := _seeds(g, metric))]
            yield _Panel(f"{env}\n{title}" if len(envs) > 1 else title, topic.unit, lines)


def _seeds(group: Group, metric: str) -> list[Curve]:
    return [run.curves[metric] for run in group.runs if metric in run.curves]


def _draw(axes: Axes, panel: _Panel, end: float | None) -> None:
    for line in panel.lines:
        frames, values = _align(line.seeds)
        axes.plot(
            frames,
            np.nanmean(values, axis=0),
            label=line.label,
            markersize=4,
            markevery=slice(-1, None, -max(1, len(frames) // 6)),
            **line.look._asdict(),
        )
        if len(values) > 1:
            low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
            axes.fill_between(frames, low, high, color=line.look.color, alpha=0.15, linewidth=0)
    axes.set_xlim(0, 1.04 * end if end else None)
    axes.xaxis.set_major_formatter(lambda frames, _: show_count(frames))
    axes.yaxis.set_major_formatter(_tick)


def _tick(value: float, _: float) -> str:
    return f"{value / 1000:.4g}k" if abs(value) >= 10_000 else f"{round(value, 9):z.4g}"


def _align(seeds: list[Curve]) -> tuple[np.ndarray, np.ndarray]:
    """The longest seed's [n] frames, and [seeds, n] values there: NaN where a seed has none."""
    longest = max(seeds, key=lambda curve: curve.frames[-1]).frames
    frames = longest[np.unique(np.linspace(0, len(longest) - 1, MAX_POINTS).astype(int))]
    slack = SLACK * frames[-1]
    values = np.array([np.interp(frames, *curve) for curve in seeds])
    for row, curve in zip(values, seeds, strict=True):
        row[(frames < curve.frames.min() - slack) | (frames > curve.frames.max() + slack)] = np.nan
    return frames, values
