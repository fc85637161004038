"""The grid on which every count of visits is kept."""

from typing import Any

import numpy as np


def cell_index(points: Any, side: Any, key: np.ndarray, counters: int) -> Any:
    """[..., d] points, NumPy or JAX -> [...]: which of the `counters` each one's cell is hashed to.

    `key` is d + 1 random whole numbers. Cells are cubes with this `side`.
    """
    cells = points.__array_namespace__().floor(points / side).astype(int)
    return (cells @ key[1:] + key[0]) % counters
