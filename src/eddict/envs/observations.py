"""Any ordinary observation space as one array, described by plain data that an agent can save."""

import functools
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from gymnasium import spaces

from eddict.errors import UsageError, unknown

MIN_IMAGE_SIDE = 16  # a smaller grid is read as plain numbers
MAX_IMAGE_SIDE = 84  # a larger image is shrunk
MAX_MIXED_SIDE = 32  # the same, for an image that is flattened beside other entries
MAX_FRAME_SIZE = 2**17
MAX_LEVELS, BYTE_LEVELS = 32, 16  # of a grid of category codes, with a bound and without one
MAX_GRID_SIZE = 2**15  # once it is one-hot

Path = tuple[str | int, ...]
_NESTS = (dict, tuple, list, np.ndarray)


def _name(path: Path) -> str:
    return "obs" + "".join(f"[{key!r}]" for key in path)


def _fit(images: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """[n, any, any, channels] -> [n, rows, columns, channels], by shrinking or by adding zeros."""
    fitted = np.zeros((len(images), rows, columns, images.shape[3]), images.dtype)
    rows, columns = min(rows, images.shape[1]), min(columns, images.shape[2])
    for i, c in np.ndindex(len(images), images.shape[3]):  # OpenCV limits the channels at once
        plane = cv2.resize(images[i, :, :, c], (columns, rows), interpolation=cv2.INTER_AREA)
        fitted[i, :rows, :columns, c] = plane
    return fitted


@dataclass(frozen=True)
class Entry:
    """One array within an observation."""

    path: Path  # the keys and indices that lead to it
    shape: tuple[int, ...]
    is_bytes: bool = False
    categories: tuple[tuple[int, int], ...] = ()  # (first, count) of each item, if it is one-hot
    image_axis: int | None = None  # of the rows, if it is an image; the columns follow it
    image_size: tuple[int, ...] = ()  # the rows, columns and channels that it is turned into
    levels: int = 0  # if it is a grid of category codes, each becomes this many numbers

    @property
    def size(self) -> int:
        """How many numbers it becomes."""
        one_hot = sum(count for _, count in self.categories)
        return one_hot or math.prod(self.image_size or self.shape) * (self.levels or 1)

    @property
    def shares_a_scale(self) -> bool:
        """Whether its numbers are all in the same unit."""
        return bool(self.is_bytes or self.categories or self.image_size or self.levels)

    def __str__(self) -> str:
        if self.levels:
            return f"{_name(self.path)} as a grid of {self.levels} categories"
        if self.image_size:
            return f"{_name(self.path)} as a {'x'.join(map(str, self.image_size))} image"
        return f"{_name(self.path)} as {self.size} {'one-hot ' * bool(self.categories)}numbers"

    def look_up(self, obs: Any, as_array: Callable[[Any], Any]) -> Any:
        """Its [..., *shape] array in an observation, or in a batch of them."""
        try:
            array = as_array(functools.reduce(operator.getitem, self.path, obs))
        except (KeyError, IndexError, TypeError, ValueError) as error:
            if "Tracer" in type(error).__name__:
                raise UsageError("under JAX's transformations, use agent.encoder") from None
            raise UsageError(f"{_name(self.path)} is missing, or is not an array") from None
        if array.shape[array.ndim - len(self.shape) :] != self.shape:
            raise UsageError(f"{_name(self.path)} must have shape {self.shape}, not {array.shape}")
        return array

    def find(self, obs: Any) -> np.ndarray:
        """The same in NumPy, with its values checked."""
        array = self.look_up(obs, np.asarray)
        if array.dtype.kind not in "biuf":
            problem = f"must hold numbers, not {array.dtype}"
        elif array.dtype.kind == "f" and not np.isfinite(array).all():
            problem = "holds NaN or infinity"
        elif self.is_bytes and array.dtype != np.uint8 and np.any(array != array.astype(np.uint8)):
            problem = "must hold unscaled bytes, from 0 to 255"
        else:
            return array
        raise UsageError(f"{_name(self.path)} {problem}")

    def convert(self, arrays: np.ndarray) -> np.ndarray:
        """[n, *shape] -> [n, size]."""
        n = len(arrays)
        if self.categories:
            first, count = np.transpose(self.categories)
            index = arrays.reshape(n, len(first)) - first
            if np.any((index < 0) | (index >= count)):
                raise UsageError(f"{_name(self.path)} holds a value outside its space")
            one_hot = np.zeros((n, self.size), np.float32)
            one_hot[np.arange(n)[:, None], index.astype(int) + count.cumsum() - count] = 1
            return one_hot
        if self.image_axis is not None:
            rows, columns, channels = self.image_size
            arrays = np.moveaxis(arrays, (self.image_axis + 1, self.image_axis + 2), (1, 2))
            arrays = arrays.reshape(*arrays.shape[:3], channels)
            if arrays.shape[1:3] != (rows, columns):
                dtype = np.uint8 if self.is_bytes else np.float32
                arrays = _fit(arrays.astype(dtype, copy=False), rows, columns)
        return self.spread(arrays).reshape(n, self.size)

    def spread(self, array: Any) -> Any:
        """[...] codes, NumPy or JAX -> [..., levels], one-hot. The last level counts any excess."""
        if not self.levels:
            return array
        xp, last = array.__array_namespace__(), self.levels - 1
        codes = array[..., None]
        return xp.where(
            np.arange(self.levels) < last,
            codes == np.arange(self.levels),
            xp.maximum(codes, last - 1) - (last - 1),
        )


@dataclass(frozen=True)
class Observations:
    entries: tuple[Entry, ...]
    left_out: tuple[str, ...] = ()  # the names of text entries

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the one array: a lone image keeps its layout, and anything else is flattened."""
        sides = self.entries[0].image_size[:2] if len(self.entries) == 1 else ()
        return (*sides, sum(entry.size for entry in self.entries) // math.prod(sides))

    @property
    def dtype(self) -> str:
        return "uint8" if all(entry.is_bytes for entry in self.entries) else "float32"

    def has_the_space_of(self, other: "Observations") -> bool:
        """Whether they differ at most in what images and grids are turned into."""
        ours, theirs = (
            [replace(e, image_size=(), levels=0) for e in o.entries] for o in (self, other)
        )
        return ours == theirs and self.left_out == other.left_out

    @property
    def columns(self) -> dict[Entry, range]:
        """Where each entry lies in a flat frame."""
        ends = np.cumsum([entry.size for entry in self.entries]).tolist()
        return {e: range(end - e.size, end) for e, end in zip(self.entries, ends, strict=True)}

    def choose(self, text: str) -> tuple[int, ...]:
        """The columns that `text` names: keys, indices or slices such as `goal,0:2,obs/pose[3]`."""
        if len(self.shape) > 1:
            raise UsageError("code_inputs chooses among numbers, but the observation is an image")
        keys = {"/".join(map(str, e.path)): columns for e, columns in self.columns.items()}
        chosen: list[int] = []
        for part in map(str.strip, text.split(",")):
            key, _, cut = part.removesuffix("]").partition("[")
            if key not in keys and re.fullmatch(r"[-\d:]+", part):
                key, cut = "", part
            within = [
                i for k, r in keys.items() if f"{k}/".startswith(f"{key}/") or not key for i in r
            ]
            if not within:
                raise unknown("key in code_inputs", key, keys, "A slice is written 0:2.")
            try:
                bounds = [int(number) if number else None for number in (cut or ":").split(":")]
                found = np.atleast_1d(np.array(within)[slice(*bounds) if bounds[1:] else bounds[0]])
            except (IndexError, TypeError, ValueError):
                found = np.empty(0, int)
            if not (part and len(found)):
                raise UsageError(f"code_inputs {part!r} selects none of {len(within)} numbers")
            chosen += found.tolist()
        return tuple(sorted(set(chosen)))

    def find(self, obs: Any) -> tuple[tuple[int, ...], list[np.ndarray]]:
        """The batch shape, and each entry's [n, ...] array.

        A batch is an observation whose arrays have leading axes, or a list of observations.
        """
        nested = bool(self.entries[0].path)
        if nested and isinstance(obs, np.ndarray):
            obs = list(obs) if obs.ndim > 1 or obs.dtype == object else tuple(obs)
        if nested and isinstance(obs, list) and all(isinstance(o, _NESTS) for o in obs):
            arrays = [
                np.array([e.find(one) for one in obs]).reshape(len(obs), *e.shape)
                for e in self.entries
            ]
        else:
            arrays = [entry.find(obs) for entry in self.entries]
        pairs = list(zip(self.entries, arrays, strict=True))
        batch_shape, *others = {a.shape[: a.ndim - len(e.shape)] for e, a in pairs}
        if others:
            raise UsageError(f"entries have different batch shapes: {batch_shape}, {others[0]}")
        return batch_shape, [a.reshape(-1, *e.shape) for e, a in pairs]

    def convert(self, arrays: list[np.ndarray]) -> np.ndarray:
        """The arrays from `find` -> [n, size]."""
        parts = [entry.convert(array) for entry, array in zip(self.entries, arrays, strict=True)]
        return np.concatenate(parts, axis=1, dtype=self.dtype, casting="unsafe")

    def convert_one(self, obs: Any) -> np.ndarray:
        """One observation -> [size]."""
        arrays = [entry.find(obs) for entry in self.entries]
        for entry, array in zip(self.entries, arrays, strict=True):
            if array.shape != entry.shape:
                name = _name(entry.path)
                raise UsageError(f"{name} must have shape {entry.shape}, not {array.shape}")
        return self.convert([array[None] for array in arrays])[0]


def read_observation_space(space: spaces.Space[Any], is_stacked: bool = False) -> Observations:
    """The axis of a stack of frames does not make a grid of what was none."""
    leaves = list(_leaves(space, ()))
    usable = [(path, leaf) for path, leaf in leaves if not is_text(leaf)]
    if not usable:
        raise UsageError(f"the observation space {space} holds no numbers")
    side = MAX_IMAGE_SIDE if len(usable) == 1 else MAX_MIXED_SIDE
    observations = Observations(
        tuple(_entry(path, leaf, side, is_stacked) for path, leaf in usable),
        left_out=tuple(_name(path) for path, leaf in leaves if is_text(leaf)),
    )
    if (size := math.prod(observations.shape)) > MAX_FRAME_SIZE:
        raise UsageError(
            f"an observation would be {size:,} numbers; the most is {MAX_FRAME_SIZE:,}"
        )
    return observations


def _leaves(space: spaces.Space[Any], path: Path) -> Iterator[tuple[Path, spaces.Space[Any]]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        children: Any = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, child in children:
            yield from _leaves(child, (*path, key))
    else:
        yield path, space


def is_text(space: spaces.Space[Any]) -> bool:
    return space.dtype is not None and space.dtype.kind in "US"


def _entry(path: Path, space: spaces.Space[Any], side: int, is_stacked: bool) -> Entry:
    shape = tuple(map(int, space.shape or ()))
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        pairs = zip(np.ravel(space.start).tolist(), np.ravel(counts).tolist(), strict=True)
        return Entry(path, shape, categories=tuple(pairs))
    if isinstance(space, spaces.MultiBinary):
        return Entry(path, shape, is_bytes=True)
    if not isinstance(space, spaces.Box):
        raise UsageError(
            f"{_name(path)} is a {type(space).__name__} space, which is not supported. Use Box, "
            "Discrete, MultiDiscrete or MultiBinary, or a Dict or Tuple of them."
        )
    is_bytes, levels = space.dtype == np.uint8, _levels(space, len(shape) - is_stacked)
    # Rows and columns are the neighbouring axes that are both longest; the rest are channels.
    shorter = [min(shape[axis : axis + 2]) for axis in range(len(shape) - 1)]
    if max(shorter, default=0) < MIN_IMAGE_SIDE:
        return Entry(path, shape, is_bytes, levels=levels)
    axis = int(np.argmax(shorter))
    rows, columns = shape[axis : axis + 2]
    if space.dtype.kind in "biu" and space.high.max() < 255:  # codes, whose mean is no code
        side = MAX_FRAME_SIZE
    even = (min(n + n % 2, side) for n in (rows, columns))  # the light torso halves them
    size = (*even, math.prod(shape) // (rows * columns))
    return Entry(path, shape, is_bytes, image_axis=axis, image_size=size, levels=levels)


def _levels(space: spaces.Box, axes: int) -> int:
    """Of a grid of category codes; 0 for any other Box."""
    if space.low.dtype.kind not in "iu" or axes < 2 or space.low.min() < 0:
        return 0
    levels = int(space.high.max()) + 1
    # MiniGrid declares its codes as bytes. So small a grid is no picture.
    if levels == 256 and axes > 2 and max(space.shape) < MIN_IMAGE_SIDE:
        levels = BYTE_LEVELS
    return levels if 2 < levels <= MAX_LEVELS and levels * space.low.size <= MAX_GRID_SIZE else 0
