"""What a finished run keeps of its final evaluation, for reports to draw from."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy

from eddict.acting.evaluation import Evaluation, Snapshots, Track
from eddict.envs.pictures import MAX_GAUGES, painter
from eddict.envs.screens import Extent, extent_of
from eddict.envs.spec import EnvSpec
from eddict.store.disk import write_whole
from eddict.store.folder import RunFolder
from eddict.store.pictures import Pictures, Room, to_png
from eddict.store.renderings import rendered_states

if TYPE_CHECKING:
    from eddict.agent import Agent

KEPT_CODES = 5000
KEPT_FRAMES = 400
FRAME_BYTES = 300_000  # for all of them together
KEPT_ROOMS = 12
BINS = 40  # along each side of a room
SCREENS = 15  # their median is the room without whatever moves in it

Paint = Callable[[np.ndarray], np.ndarray]


def save_artefacts(folder: RunFolder, agent: "Agent", spec: EnvSpec, result: Evaluation) -> str:
    """Returns what its frames show, for the report to explain."""
    if (states := result.map) is not None:
        rows = np.random.default_rng(0).permutation(len(states.codes))[:KEPT_CODES]
        columns = {name: column[rows] for name, column in states._asdict().items()}
        write_whole(folder.codes, safetensors.numpy.save(columns))
    if result.paths:
        write_whole(folder.paths, safetensors.numpy.save({"positions": result.paths.positions}))
    if (shots := result.snapshots) is None:
        return ""
    paint = painter(spec, shots.frames)
    if shots.codes.size and (rendered := rendered_states(agent, spec, FRAME_BYTES)):
        codes, frames = np.array([code for code, _ in rendered]), [png for _, png in rendered]
        kind = "rendering"
    else:
        frames = _frames(shots, paint)
        codes, kind = shots.codes[: len(frames)], _kind(spec)
    rooms, extent = _rooms(result.track, extent_of(spec), shots, paint)
    Pictures(codes, frames, rooms, extent).save(folder.pictures)
    return kind


def _kind(spec: EnvSpec) -> str:
    """Of the pictures that `painter` makes."""
    if spec.paint:
        return "world"
    if spec.scatter:
        return "point_mass"
    if spec.settings.obs == "ram":
        return "ram"
    if spec.spaces.is_image:
        return "observation"
    return "gauges" if spec.spaces.frame_size <= MAX_GAUGES else "cells"


def _frames(shots: Snapshots, paint: Paint) -> list[bytes]:
    """As many PNGs as fit, if there are codes for them to stand for."""
    pngs: list[bytes] = []
    size = 0
    for frame in shots.frames[: KEPT_FRAMES if shots.codes.size else 0]:
        png = to_png(paint(frame))
        if (size := size + len(png)) > FRAME_BYTES:
            break
        pngs.append(png)
    return pngs


def _rooms(
    track: Track | None, on_screen: Extent | None, shots: Snapshots, paint: Paint
) -> tuple[list[Room], Extent]:
    if track is None:
        return [], Extent(0, 0, 0, 0)
    x, y = np.pad(track.position, ((0, 0), (0, 1))).T[:2].astype(np.float64)
    extent, bins = (on_screen, [BINS, BINS]) if on_screen else _enclose(x, y)
    left, right, bottom, top = extent
    shares = np.clip([(top - y) / (top - bottom), (x - left) / (right - left)], 0, 1)
    numbers, counts = np.unique(track.room, return_counts=True)
    rooms = []
    for number in numbers[np.argsort(-counts, kind="stable")][:KEPT_ROOMS].tolist():
        steps = np.histogramdd(shares.T[track.room == number], bins, [(0, 1), (0, 1)])[0]
        frames = shots.frames[shots.room == number][: SCREENS if on_screen else 0]
        screens = np.sort([paint(frame) for frame in frames], axis=0)
        rooms.append(Room(number, steps, to_png(screens[len(frames) // 2]) if len(frames) else b""))
    return rooms, extent


def _enclose(x: np.ndarray, y: np.ndarray) -> tuple[Extent, list[int]]:
    """An extent with its rows and columns, such that the squares of a grid get a bin each."""
    edges, bins = [], []
    for values in (x, y):
        low, high, count = values.min(), values.max(), min(len(np.unique(values)), BINS)
        margin = (high - low) / (count - 1) / 2 if count > 1 else 0.5
        edges += [low - margin, high + margin]
        bins.append(count)
    return Extent(*edges), bins[::-1]
