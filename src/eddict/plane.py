"""Codes of any dimension as points on a plane."""

from typing import NamedTuple

import numpy as np


class Plane(NamedTuple):
    origin: np.ndarray  # [d]
    directions: np.ndarray  # [d, 2]
    labels: tuple[str, str]

    @classmethod
    def of(cls, codes: np.ndarray) -> "Plane":
        """For [n, d] codes: their own axes, or beyond two, their first principal components."""
        dim = codes.shape[1]
        if dim <= 2:
            return cls(np.zeros(dim), np.eye(dim, 2), ("code 1", "code 2" if dim == 2 else ""))
        centred = codes - codes.mean(axis=0)
        directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
        labels = ("principal component 1", "principal component 2")
        return cls(codes.mean(axis=0), directions, labels)

    def project(self, codes: np.ndarray) -> np.ndarray:
        """[..., d] -> [..., 2]."""
        return (codes - self.origin) @ self.directions


def fit_square(points: np.ndarray) -> np.ndarray:
    """[n, 2] points, moved and scaled alike on both axes to fill the unit square."""
    low, high = points.min(axis=0), points.max(axis=0)
    return (points - (low + high) / 2) / ((high - low).max() or 1) + 0.5
