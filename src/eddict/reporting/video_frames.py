"""The frames of a video: the agent on the left, and its path on the right."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from eddict.plane import Plane, fit_square
from eddict.reporting.recording import Moment

SIDE, MARGIN, HEADER = 320, 32, 32  # in pixels
RECENT = 20  # steps of the path that are drawn dark

_INK, _KNOWN, _OLD, _NEW, _GOAL = "#333333", "#dddddd", "#9cc7e4", "#0072B2", "#D55E00"


class Chart(NamedTuple):
    """Points on the right-hand panel, in its pixels."""

    title: str
    labels: tuple[str, str]
    path: np.ndarray  # [steps, 2]
    goals: np.ndarray  # [steps, 2], or [0, 2]
    known: np.ndarray  # [n, 2]: the rest of the map


def chart_of(moments: Sequence[Moment], known: np.ndarray | None, y_is_up: bool) -> Chart | None:
    """In code space, over the `known` codes; or by true position; or None, with neither."""
    if moments[0].code is not None:
        path = np.array([moment.code for moment in moments])
        goals = np.reshape([m.goal for m in moments if m.goal is not None], (-1, path.shape[1]))
        parts = [path, goals, path[:0] if known is None else known]
        plane = Plane.of(np.vstack([path, parts[2]]))
        title = "path and goal in code space" if len(goals) else "path in code space"
        return Chart(title, plane.labels, *_place([plane.project(part) for part in parts], True))
    if all(moment.position is not None for moment in moments):
        path = np.array([moment.position for moment in moments], np.float64)
        return Chart("path", ("true x", "true y"), *_place([path, path[:0], path[:0]], y_is_up))
    return None


def stills(moments: Sequence[Moment], chart: Chart | None) -> Iterator[Image.Image]:
    font = ImageFont.load_default(13)
    panel = _empty_panel(chart, font) if chart else Image.new("RGB", (0, 0))
    for index, moment in enumerate(moments):
        still = Image.new("RGB", (SIDE + panel.width, HEADER + SIDE), "white")
        picture = Image.open(io.BytesIO(moment.picture)).convert("RGB")
        shrinks = max(picture.size) > 1.5 * SIDE
        method = Image.Resampling.BOX if shrinks else Image.Resampling.NEAREST
        still.paste(ImageOps.pad(picture, (SIDE, SIDE), method), (0, HEADER))
        pen = ImageDraw.Draw(still)
        status = f"episode {moment.episode}, step {moment.step}, return {moment.score:g}"
        pen.text((8, HEADER / 2), status, _INK, font, anchor="lm")
        if chart:
            pen.text((1.5 * SIDE, HEADER / 2), chart.title, _INK, font, anchor="mm")
            still.paste(_with_path(panel, chart, index - moment.step, index), (SIDE, HEADER))
        yield still


def _place(parts: list[np.ndarray], y_is_up: bool) -> list[np.ndarray]:
    points = fit_square(np.vstack(parts) * (1, -1 if y_is_up else 1))
    ends = np.cumsum([len(part) for part in parts])
    return np.split(MARGIN + (SIDE - 2 * MARGIN) * points, ends[:-1])


def _empty_panel(chart: Chart, font: ImageFont.FreeTypeFont | ImageFont.ImageFont) -> Image.Image:
    panel = Image.new("RGB", (SIDE, SIDE), "white")
    ImageDraw.Draw(panel).text((SIDE / 2, 12), chart.labels[1], _INK, font, anchor="mm")
    panel = panel.transpose(Image.Transpose.ROTATE_90)
    pen = ImageDraw.Draw(panel)
    pen.text((SIDE / 2, SIDE - 12), chart.labels[0], _INK, font, anchor="mm")
    for point in chart.known.tolist():
        pen.circle(point, 1.5, _KNOWN)
    return panel


def _with_path(empty: Image.Image, chart: Chart, first: int, now: int) -> Image.Image:
    panel = empty.copy()
    pen = ImageDraw.Draw(panel)
    path = chart.path[first : now + 1]
    pen.line(path.ravel().tolist(), _OLD, 2)
    pen.line(path[-RECENT:].ravel().tolist(), _NEW, 2)
    if len(chart.goals):
        pen.line([*path[-1], *chart.goals[now]], _GOAL)
        pen.circle(chart.goals[now].tolist(), 7, outline=_GOAL, width=3)
    pen.circle(path[-1].tolist(), 5, _NEW)
    return panel
