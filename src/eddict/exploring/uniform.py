"""The paper's exploration: every skill comes from the method's prior."""

import numpy as np

from eddict.exploring.explorer import Explorer


class Uniform(Explorer):
    steers = False

    def choose(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        return self.method.draw(rng, len(rows))
