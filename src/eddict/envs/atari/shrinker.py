"""Atari's screens at the agent's size. Resizing a whole one costs as much as emulating a frame."""

import cv2
import numpy as np

SIDE = 84


class Shrinker:
    """Gives just what OpenCV's area resize would, but redoes only the bands that have changed."""

    def __init__(self, height: int, width: int) -> None:
        bands = np.gcd(height, SIDE)  # no row of the result draws on two of them
        self._last = np.zeros((bands, height // bands, width), np.uint8)
        self._small = np.zeros((bands, SIDE // bands, SIDE), np.uint8)

    def __call__(self, screen: np.ndarray) -> np.ndarray:
        """It keeps `screen`, which must not be changed afterwards."""
        bands = screen.reshape(self._last.shape)
        changed = (bands.view(np.uint64) != self._last.view(np.uint64)).any((1, 2)).nonzero()[0]
        if rows := len(changed) * self._small.shape[1]:
            stale = bands.take(changed, 0).reshape(-1, screen.shape[1])
            fresh = cv2.resize(stale, (SIDE, rows), interpolation=cv2.INTER_AREA)
            self._small[changed] = fresh.reshape(len(changed), -1, SIDE)
        self._last = bands
        return self._small.reshape(SIDE, SIDE).copy()
