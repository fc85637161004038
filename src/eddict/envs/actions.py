"""Any ordinary action space as a short list of actions, and a Box also as vectors in [-1, 1]."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from eddict.errors import UsageError

MAX_COMBINATIONS = 64  # up to here, every combination of the dimensions' levels is an action
MAX_ACTIONS = 4096


@dataclass(frozen=True)
class Actions:
    count: int
    first: int = 0  # of a Discrete space, which needs no table
    table: tuple[tuple[float | int | bool, ...], ...] = ()  # each action's flattened array
    shape: tuple[int, ...] = ()
    dtype: str = "int64"

    @property
    def is_continuous(self) -> bool:
        return np.dtype(self.dtype).kind == "f"

    def decode(self, action: int | list[float]) -> Any:
        """The environment's own action for an index into the list, or for a vector."""
        if isinstance(action, list):
            return self.scale(np.array(action)).astype(self.dtype).reshape(self.shape)
        if not self.table:
            return self.first + action
        return np.array(self.table[action], self.dtype).reshape(self.shape)

    def encode(self, actions: Any, as_vectors: bool) -> np.ndarray:
        """The inverse of `decode`, for [..., *shape] actions. One not listed gets the nearest."""
        given = np.asarray(actions)
        batch_shape = given.shape[: given.ndim - len(self.shape)]
        if given.shape != batch_shape + self.shape or given.dtype.kind not in "biuf":
            raise UsageError(f"an action must be numbers of shape {self.shape}, not {actions!r}")
        if not self.table:
            if not np.isin(given - self.first, np.arange(self.count)).all():
                raise UsageError(
                    f"an action must be from {self.first} to {self.first + self.count - 1}"
                )
            return (given - self.first).astype(np.int32)
        flat = given.reshape(*batch_shape, len(self.table[0])).astype(np.float64)
        if as_vectors:
            return self._unscale(flat).astype(np.float32)
        return np.sum((flat[..., None, :] - self.table) ** 2, axis=-1).argmin(-1).astype(np.int32)

    def scale(self, vectors: Any) -> Any:
        """From [..., size] vectors in [-1, 1], NumPy or JAX, to within the bounds."""
        (low, high), share, xp = self._bounds, (vectors + 1) / 2, vectors.__array_namespace__()
        return xp.minimum(xp.maximum((1 - share) * low + share * high, low), high)

    def vectors(self) -> tuple[tuple[float, ...], ...]:
        """The listed actions of a continuous space, scaled to [-1, 1]."""
        return tuple(map(tuple, self._unscale(np.array(self.table)).round(3).tolist()))

    def _unscale(self, actions: np.ndarray) -> np.ndarray:
        low, high = self._bounds
        return (2 * actions - low - high) / np.where(high > low, high - low, 1)

    @functools.cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The list always has both ends of every dimension."""
        return np.min(self.table, axis=0), np.max(self.table, axis=0)

    def allowed(self, obs: Any, info: Mapping[str, Any] | None) -> np.ndarray | None:
        """bool [count], if the info or a Dict observation has an `action_mask`."""
        return None if (mask := find_mask(obs, info)) is None else self.allowed_by(mask)

    def allowed_by(self, mask: Any) -> np.ndarray:
        flags = np.hstack(mask) != 0 if isinstance(mask, tuple | list) else np.ravel(mask) != 0
        if len(flags) != (size := self._mask_entries.max() + 1):
            raise UsageError(f"action_mask must have {size} entries, not {len(flags)}")
        allowed = flags[self._mask_entries].all(1)
        return allowed | ~allowed.any()  # a last state may allow nothing

    @functools.cached_property
    def _mask_entries(self) -> np.ndarray:
        """[count, dimensions]: where a mask of each dimension's levels in turn has each action."""
        if not self.table:
            return np.arange(self.count)[:, None]
        levels = np.transpose(
            [np.unique(c, return_inverse=True)[1] for c in np.transpose(self.table)]
        )
        counts = levels.max(0) + 1
        return levels + counts.cumsum() - counts


def find_mask(obs: Any, info: Mapping[str, Any] | None) -> Any:
    mask = (info or {}).get("action_mask")
    return obs.get("action_mask") if mask is None and isinstance(obs, Mapping) else mask


def obey_mask(actions: Any, allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[...] `actions`, with a random allowed one for each that [..., count] `allowed` forbids."""
    actions = np.asarray(actions)
    is_fine = np.take_along_axis(allowed, actions[..., None], -1)[..., 0]
    others = (allowed * (1 + rng.random(allowed.shape))).argmax(-1)
    return np.where(is_fine, actions, others).astype(actions.dtype)


def read_action_space(space: spaces.Space[Any]) -> Actions:
    if isinstance(space, spaces.Discrete):
        _check_count(space, int(space.n))
        return Actions(int(space.n), int(space.start))
    levels = _levels(space)
    if math.prod(map(len, levels)) <= MAX_COMBINATIONS:
        rows = list(itertools.product(*levels))
    else:
        # Rest, each single change from rest, and as many fixed mixtures, so that dimensions
        # can also act together: the count grows with the sum of the levels, not their product.
        rest = tuple(values[0] for values in levels)
        changes = [(i, value) for i, values in enumerate(levels) for value in values[1:]]
        _check_count(space, 1 + 2 * len(changes))
        rng = np.random.default_rng(0)
        rows = [rest, *((*rest[:i], value, *rest[i + 1 :]) for i, value in changes)]
        rows += [tuple(values[rng.integers(len(values))] for values in levels) for _ in changes]
    table = tuple(dict.fromkeys(rows))
    return Actions(len(table), 0, table, tuple(map(int, space.shape or ())), str(space.dtype))


def _levels(space: spaces.Space[Any]) -> list[Any]:
    """The values that each dimension takes, starting with the one at rest."""
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, spaces.MultiDiscrete):
        _check_count(space, int(space.nvec.max()))
        return [range(s, s + n) for s, n in zip(space.start.flat, space.nvec.flat, strict=True)]
    if not isinstance(space, spaces.Box):
        raise UsageError(
            f"the action space is a {type(space).__name__}, which is not supported. Use Discrete, "
            "MultiDiscrete, MultiBinary or a bounded Box."
        )
    if not space.is_bounded():
        raise UsageError(f"the action space {space} has infinite bounds; give it finite ones")
    shares = np.array([0.5, 0, 1, 0.25, 0.75][: 5 if space.low.size == 1 else 3])
    low, high = space.low.reshape(-1, 1), space.high.reshape(-1, 1)
    grid = ((1 - shares) * low + shares * high).clip(low, high).astype(space.dtype)
    return [list(dict.fromkeys(values)) for values in grid.tolist()]


def _check_count(space: spaces.Space[Any], count: int) -> None:
    if count > MAX_ACTIONS:
        raise UsageError(f"{space} would need {count:,} actions; the most is {MAX_ACTIONS:,}")
