"""Where randomness comes from."""

import enum

import numpy as np


class Stream(enum.IntEnum):
    """A run's independent streams. No two seeds or streams share an environment's seed."""

    ACTOR = 0
    LEARNER = 1
    EVALUATOR = 2
    FINAL_EVALUATOR = 3
    GUIDE = 4
    STEERING = 5
    SKILLS = 6

    def of(self, seed: int, *key: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(seed, spawn_key=(self.value, *key))
