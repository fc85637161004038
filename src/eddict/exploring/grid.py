"""The grid on which every count of visits is kept."""

from typing import Any

import numpy as np


def cell_index(points: Any, side: Any, key: np.ndarray, counters: int) -> Any:
    """[..., d] points, NumPy or JAX -> [...]: which of the `counters` each one's cell is hashed to.

    `key` is d + 1 random whole numbers. Cells are cubes with this `side`.
    """
    cells = points.__array_namespace__().floor(points / side).astype(int)
    return (cells @ key[1:] + key[0]) % counters


def row_hashes(rows: np.ndarray) -> np.ndarray:
    """[n, c] 32-bit numbers -> [n] of 64 bits."""
    key = np.random.default_rng(0).integers(2**62, size=rows.shape[1])
    return np.ascontiguousarray(rows).view(np.int32) @ key


def row_groups(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of [n, c] 32-bit numbers: the first row of each group of equal ones, and each row's group."""
    _, firsts, groups = np.unique(row_hashes(rows), return_index=True, return_inverse=True)
    return firsts, groups.astype(np.int32)


def cell_groups(points: np.ndarray, side: Any, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`row_groups` of the [n, d] points that share a cell and one of the [n] labels."""
    return row_groups(np.column_stack([np.floor(points / side), labels]).astype(np.int32))
