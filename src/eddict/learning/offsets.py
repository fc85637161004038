"""Offsets in code space: how they are drawn, and how a miss is scored."""

from typing import Any, Literal

import numpy as np


def draw_offsets(
    rng: np.random.Generator, n: int, dim: int, shape: Literal["ball", "gaussian"] = "ball"
) -> np.ndarray:
    """[n, dim] offsets: uniform in the unit ball, or Gaussian with the ball's variance."""
    # Points on a sphere in two more dimensions project uniformly onto the ball.
    normal = rng.standard_normal((n, dim + 2), np.float32)
    if shape == "gaussian":
        return normal[:, :dim] / (dim + 2) ** 0.5
    return normal[:, :dim] / np.linalg.norm(normal, axis=1, keepdims=True)


def code_error(mean_squared_miss: Any, dim: int) -> Any:
    """Rescales a mean squared miss so that standing still scores 0.5 in any dimension."""
    return mean_squared_miss * (dim + 2) / (2 * dim)
