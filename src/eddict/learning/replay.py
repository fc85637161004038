"""A ring of unrolls, sampled uniformly."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.unroll import Unroll


def unroll_bytes(layout: Unroll) -> int:
    """The size in replay of one row of unrolls shaped like `layout`."""
    return sum(math.prod(x.shape[1:]) * x.dtype.itemsize for x in jax.tree.leaves(layout))


def _gather(store: Unroll, rows: Any) -> Unroll:
    return jax.tree.map(lambda column: column[rows], store)


_gather_on_device = jax.jit(_gather)


@jax.jit(donate_argnums=0)
def _write_on_device(store: Unroll, rows: jax.Array, unroll: Unroll) -> Unroll:
    return jax.tree.map(lambda column, new: column.at[rows].set(new), store, unroll)


class Replay:
    """On the host it takes memory only as it fills; on the device, all at once."""

    def __init__(self, layout: Unroll, capacity: int, on_device: bool = False) -> None:
        zeros: Any = jnp.zeros if on_device else np.zeros
        self._store = jax.tree.map(lambda x: zeros((capacity, *x.shape[1:]), x.dtype), layout)
        self._on_device = on_device
        self.capacity = capacity
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, unroll: Unroll) -> None:
        """Adds each row, in place of the oldest once full. At most `capacity` rows at a time."""
        rows = (self.added + np.arange(len(unroll.actions))) % self.capacity
        if self._on_device:
            self._store = _write_on_device(self._store, rows, unroll)
        else:
            for column, new in zip(*map(jax.tree.leaves, (self._store, unroll)), strict=True):
                column[rows] = new
        self.added += len(rows)

    def sample(self, rng: np.random.Generator, n: int) -> Unroll:
        return self.rows(rng.integers(len(self), size=n))

    def rows(self, indices: np.ndarray) -> Unroll:
        return (_gather_on_device if self._on_device else _gather)(self._store, indices)
