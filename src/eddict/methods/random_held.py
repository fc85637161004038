"""The second control: holding an action often travels much farther than dithering."""

from dataclasses import dataclass

import numpy as np

from eddict.learning.method import Method
from eddict.settings import setting


@dataclass(frozen=True)
class RandomHeld(Method):
    """Uniformly random actions, each held for some steps."""

    hold: int = setting(5, "steps for which each action is held", 1, 10**6)

    learns = False

    def hold_steps(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return np.full(shape, self.hold)
