"""Figures of metrics against training frames."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from eddict.reporting.blocks import Text
from eddict.reporting.figures import Cell, Figure, Grid, Panel
from eddict.reporting.groups import Group, by_env
from eddict.reporting.palette import COLOURS, DASHES, Look, looks
from eddict.reporting.run import Curve
from eddict.reporting.terms import FIGURES, FRAMES
from eddict.reporting.text import show_count

MAX_POINTS = 200
SLACK = 0.05  # seeds log at slightly different frames, so each counts this far past its ends
LEAST_SPAN = 0.1  # of an axis, as a share of its largest value, so that its ticks differ

_CELL = Cell(2.6, 1.9)


class _Topic(NamedTuple):
    name: str
    title: str
    unit: str
    metrics: dict[str, str]  # with what tells each from the topic's others
    meaning: str

    @classmethod
    def of(cls, metric: str, unit: str) -> "_Topic":
        return cls(metric, FIGURES[metric].title, unit, {metric: ""}, FIGURES[metric].meaning)


_TOPICS = (
    _Topic.of("policy_coverage", "cells"),
    _Topic.of("episodic_coverage", "positions"),
    _Topic.of("cumulative_coverage", "positions"),
    _Topic.of("rooms", "rooms"),
    _Topic.of("cumulative_rooms", "rooms"),
    _Topic.of("return", "score of an episode"),
    _Topic(
        "control",
        "Mutual information",
        "nats",
        {
            "goal_entropy": "H[z]",
            "goal_entropy_given_state": "H[z|s]",
            "mutual_information": "difference",
        },
        "H[z] is how widely the goals spread over the map, and H[z|s] how uncertain a goal is, "
        "given the option's last state. Their difference is the mutual information.",
    ),
    _Topic(
        "code_error",
        "Code error",
        "0.5 is no control",
        {"code_error": "evaluator", "train_code_error": "replay"},
        "How far options end from their goals on the map: in the evaluator's episodes, and in "
        "training's replay, which has more random actions.",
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
        "How well a linear function of the code gives each true coordinate. The agent's should "
        "near 1, and a distractor's stay at 0.",
    ),
    _Topic(
        "accuracy",
        "Predictor's accuracy",
        "share of replay",
        {"train_accuracy": ""},
        "How often the predictor names the skill that was played.",
    ),
)


class _Line(NamedTuple):
    label: str
    look: Look
    seeds: list[Curve]


class _Panel(NamedTuple):
    title: str
    unit: str
    lines: list[_Line]


def training_curves(groups: Sequence[Group]) -> Iterator[Figure | Text]:
    """One figure for one environment; for several, one for each topic. Then what is left out."""
    styles, envs, alone = looks(groups), by_env(groups), len(groups) == 1
    shown: list[tuple[_Topic, _Panel]] = []
    left_out: dict[str, list[str]] = {}
    for topic in _TOPICS:
        for panel in _overlay(topic, groups[0]) if alone else _compare(topic, envs, styles):
            if panel.lines and (reason := _why_not(panel)):
                left_out.setdefault(reason, []).append(topic.title)
            elif panel.lines:
                shown.append((topic, panel))
    if len(envs) > 1:
        for topic in _TOPICS:
            if panels := [(panel, "") for other, panel in shown if other is topic]:
                yield _figure(topic.name, topic.title, topic.meaning, panels, alone)
    elif shown:
        notes = [(panel, topic.meaning) for topic, panel in shown]
        yield _figure("training", "Metrics", f"Frames: {FRAMES.meaning}", notes, alone)
    for reason, titles in left_out.items():
        yield Text(f"Left out where {reason}: {', '.join(dict.fromkeys(titles))}.")


def _why_not(panel: _Panel) -> str:
    curves = [curve for line in panel.lines for curve in line.seeds]
    if not any(curve.values.any() for curve in curves):
        return "it is 0 throughout"
    if all(len(curve.frames) < 2 for curve in curves):
        return "it was measured only once (see --eval-every)"
    return ""


def _figure(
    name: str, title: str, caption: str, panels: list[tuple[_Panel, str]], alone: bool
) -> Figure:
    """Each panel comes with its note."""
    lines = [line for panel, _ in panels for line in panel.lines]
    if any(len(line.seeds) > 1 for line in lines):
        caption += " A line is the mean of the seeds that got so far, and a band their range."
    drawn = [Panel(panel.title, partial(_draw, panel, alone), note) for panel, note in panels]
    keys = {} if alone else {line.label: line.look for line in lines}
    return Figure(name, f"{title} over training", caption, drawn, _CELL, 3, keys)


def _overlay(topic: _Topic, group: Group) -> Iterator[_Panel]:
    """A lone group's metrics share a panel."""
    styles = map(Look, COLOURS, "os^D", DASHES)
    lines = [
        _Line(label, look, seeds)
        for (metric, label), look in zip(topic.metrics.items(), styles, strict=False)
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


def _draw(panel: _Panel, has_legend: bool, grid: Grid, axes: Axes) -> None:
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
    axes.set_xlim(left=0)
    low, high = axes.get_ylim()
    pad = max(LEAST_SPAN * max(abs(low), abs(high)) - (high - low), 0) / 2
    low, high = low - pad, high + pad
    if has_legend and panel.lines[0].label:
        axes.legend(loc="upper left", ncols=2, borderpad=0, borderaxespad=0.3, columnspacing=1)
        high += 0.3 * (high - low)
    axes.set_ylim(low, high)
    grid.label(axes, "training frames", panel.unit)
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
