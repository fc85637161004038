"""A ring of unrolls, sampled uniformly."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import serialization

from eddict.learning.packing import pack, unpack
from eddict.learning.unroll import Unroll
from eddict.stateful import State, Stateful


def unroll_bytes(layout: Unroll) -> int:
    """The size of one row of unrolls shaped like `layout`, before any compression."""
    return sum(math.prod(x.shape[1:]) * x.dtype.itemsize for x in jax.tree.leaves(layout))


def _gather(store: Unroll, rows: Any) -> Unroll:
    return jax.tree.map(lambda column: column[rows], store)


_gather_on_device = jax.jit(_gather)


@jax.jit(donate_argnums=0)
def _write_on_device(store: Unroll, rows: jax.Array, unroll: Unroll) -> Unroll:
    return jax.tree.map(lambda column, new: column.at[rows].set(new), store, unroll)


class Replay(Stateful):
    """On the host it takes memory only as it fills, and compresses images; on the device, neither.

    Rows are numbered in the order that they were added. Its state leaves them out: they never
    change, so each needs saving only once, by `chunk`.
    """

    saved = {"capacity": "capacity", "added": "added"}

    def __init__(self, layout: Unroll, capacity: int, on_device: bool = False) -> None:
        self.layout, self._on_device = layout, on_device
        self._packs = not on_device and len(layout.frames.shape) > 3
        self._allocate(capacity)
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, unroll: Unroll) -> None:
        """Adds each row, in place of the oldest once full. At most `capacity` rows at a time."""
        self._write(self.added, unroll)
        self.added += len(unroll.actions)

    def rows(self, indices: np.ndarray) -> Unroll:
        return unpack(self._read(indices), self.layout)

    def chunk(self, numbers: range) -> State:
        """The state of some of the rows that it holds."""
        rows = jax.device_get(self._read(np.array(numbers) % self.capacity))
        if self._packs:
            rows = rows._replace(frames=rows.frames.tolist())
        return serialization.to_state_dict(rows)

    def restore_chunk(self, first: int, state: State) -> None:
        """Puts rows back under their numbers. Restore older chunks first."""
        rows = serialization.from_state_dict(self.layout, state)
        if isinstance(rows.frames, dict):
            packed = [rows.frames[str(i)] for i in range(len(rows.frames))]
            rows = rows._replace(frames=np.array(packed, object))
        self._write(first, rows)

    def restore(self, state: State) -> "Replay":
        # A ring that has not come round may still grow, when a longer run needs more of it.
        full = state["added"] > state["capacity"]
        capacity = state["capacity"] if full else max(state["capacity"], self.capacity)
        if capacity != self.capacity:
            self._allocate(capacity)
        self.added = state["added"]
        return self

    def _allocate(self, capacity: int) -> None:
        zeros: Any = jnp.zeros if self._on_device else np.zeros
        row = self.layout._replace(frames=np.empty(1, object)) if self._packs else self.layout
        self._store = jax.tree.map(lambda x: zeros((capacity, *x.shape[1:]), x.dtype), row)
        self.capacity = capacity

    def _read(self, indices: np.ndarray) -> Unroll:
        return (_gather_on_device if self._on_device else _gather)(self._store, indices)

    def _write(self, first: int, unroll: Unroll) -> None:
        unroll = pack(unroll) if self._packs else unpack(unroll, self.layout)
        rows = (first + np.arange(len(unroll.actions))) % self.capacity
        if self._on_device:
            self._store = _write_on_device(self._store, rows, unroll)
        else:
            for column, new in zip(*map(jax.tree.leaves, (self._store, unroll)), strict=True):
                column[rows] = new
