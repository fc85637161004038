"""An explorer of your own: keep going the same way until something stops the agent.

eddict train --env four_rooms --explore persistent_explorer:Persistent
"""

import numpy as np

from eddict.exploring.explorer import Explorer


class Persistent(Explorer):
    saved = {"heading": "heading"}  # what a checkpoint keeps: its name there, and the attribute

    def __init__(self, method, n):
        super().__init__(method, n)
        self.heading = np.zeros((n, method.offset_dim), np.float32)  # 0 where a new one is due

    def reset(self, restart):
        self.heading[restart] = 0

    def choose(self, rng, rows):
        stopped = rows[~self.heading[rows].any(axis=1)]
        new = rng.standard_normal((len(stopped), self.method.offset_dim))
        self.heading[stopped] = 1.5 * new / np.linalg.norm(new, axis=1, keepdims=True)
        return self.heading[rows]

    def observe(self, codes, offsets, attempted):
        progress = np.sum((codes[:, -1] - codes[:, 0]) * self.heading, axis=1)
        self.heading[attempted & (progress < 0.5)] = 0
