"""Pictures of observations, for people. Each is uint8 [rows, columns, 3]."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import cv2
import numpy as np
from ale_py import Action, ALEInterface, ALEState

from eddict.envs.atari.game import load_emulator
from eddict.envs.spec import EnvSpec

if TYPE_CHECKING:
    from eddict.envs.jax.worlds import World

SIDE = 96
MAX_GAUGES = 32

# The agent is the brightest in every channel, so that it survives a pixel-wise maximum.
_FLOOR, _WALL, _AGENT = (16, 16, 24), (110, 110, 120), (255, 235, 130)
_DISTRACTOR, _GOAL = (20, 70, 120), (0, 158, 115)
_TILES = {
    **{"#": _WALL, "G": _GOAL, "c": _DISTRACTOR, "v": (60, 60, 90), "x": (160, 40, 30)},
    **dict.fromkeys("KD", (230, 159, 0)),
}


def painter(spec: EnvSpec, sample: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The function that draws one frame. A `sample` of frames sets the scale, if they have none."""
    if spec.paint:
        return spec.paint
    if spec.settings.obs == "ram":
        ale = load_emulator(spec.settings)
        for _ in range(30):  # past the start-up code, into the loop that draws the game
            ale.act(Action.NOOP)
        return functools.partial(_draw_ram, ale, ale.cloneState())
    if spec.spaces.is_image and (levels := spec.interface.observations.entries[0].levels):
        return lambda frame: _draw_image(
            frame.reshape(*frame.shape[:2], -1, levels).argmax(-1) / levels
        )
    if spec.spaces.is_image:
        low, high = (0, 255) if sample.dtype == np.uint8 else (sample.min(), sample.max())
        return lambda frame: _draw_image(_share(frame, low, high))
    low, high = sample.min(axis=0), sample.max(axis=0)
    return lambda frame: _draw_numbers(_share(frame, low, high))


def draw_world(world: "World", state: np.ndarray, side: int) -> np.ndarray:
    picture = _floor_plan(world, side).copy()
    if world.distractor:
        _dot(picture, state[2:], 0.06, _DISTRACTOR)
    _dot(picture, state[:2], 0.06, _AGENT)
    return picture


def draw_tiles(tiles: np.ndarray, place: np.ndarray, side: int) -> np.ndarray:
    """A square of letters, by x and by y upwards, with the agent at a `place` among them."""
    colours = np.array([[_TILES.get(tile, _FLOOR) for tile in row] for row in tiles.T[::-1]])
    picture = cv2.resize(colours.astype(np.uint8), (side, side), interpolation=cv2.INTER_NEAREST)
    _dot(picture, 2 * place / len(tiles) - 1, 0.04, _AGENT)
    return picture


@functools.cache
def _floor_plan(world: "World", side: int) -> np.ndarray:
    x = (np.arange(side) + 0.5) * 2 / side - 1
    walls = world.in_wall(*np.meshgrid(x, -x))
    picture = np.where(walls[..., None], _WALL, _FLOOR).astype(np.uint8)
    if world.goal:
        _dot(picture, np.array(world.goal), 0.1, _GOAL)
    return picture


def _dot(picture: np.ndarray, place: np.ndarray, radius: float, colour: tuple[int, ...]) -> None:
    half = len(picture) / 2
    centre = int(half * (1 + place[0])), int(half * (1 - place[1]))
    cv2.circle(picture, centre, round(half * radius), colour, cv2.FILLED)


def _draw_ram(ale: ALEInterface, running: ALEState, ram: np.ndarray) -> np.ndarray:
    """The console has no video memory: it draws each screen from its RAM, so any RAM has one."""
    ale.restoreState(running)
    for address, byte in enumerate(ram.tolist()):
        ale.setRAM(address, byte)
    screens = []
    for _ in range(2):  # many sprites are drawn only on every other frame
        ale.act(Action.NOOP)
        screens.append(ale.getScreenRGB())
    return np.maximum(*screens)


def _share(values: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    """How far each value is from `low` towards `high`."""
    return (values.astype(np.float32) - low) / np.where(high > low, high - low, 1)


def _draw_image(levels: np.ndarray) -> np.ndarray:
    colour = levels if levels.shape[2] == 3 else levels[..., -1:].repeat(3, axis=2)
    return np.round(255 * colour).astype(np.uint8)


def _draw_numbers(levels: np.ndarray) -> np.ndarray:
    """A few numbers are marks on upright gauges, and many are a square of grey cells."""
    if len(levels) > MAX_GAUGES:
        side = int(np.ceil(np.sqrt(len(levels))))
        return _draw_image(np.pad(levels, (0, side**2 - len(levels))).reshape(side, side, 1))
    gauge, offset = np.divmod(np.arange(SIDE) * len(levels), SIDE)
    marked = np.abs(np.linspace(1.05, -0.05, SIDE)[:, None] - levels[gauge]) < 0.015
    on_gauge = np.abs(offset - SIDE / 2) < 0.35 * SIDE
    return np.array([_FLOOR, _DISTRACTOR, _AGENT], np.uint8)[on_gauge * (1 + marked)]
