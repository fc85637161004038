"""Users' environments, sound and faulty. Worker processes import them too."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Sampler(gymnasium.Env):
    """Shows random observations, and checks that its actions are in their space."""

    def __init__(self, observation_space, action_space=None):
        self.observation_space = observation_space
        self.action_space = action_space or spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        return self.observation_space.sample(), 0.0, False, False, {}


class Line(gymnasium.Env):
    """Walks along a line that is measured in tiny units, beside huge noise."""

    observation_space = spaces.Box(-np.inf, np.inf, (2,), np.float64)
    action_space = spaces.Discrete(3, start=-1)

    def __init__(self, fault=None, at=37):
        self.fault, self.at = fault, at

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.t = 0
        return self.observe(), {"x": self.x}

    def step(self, action):
        self.x, self.t = min(max(self.x + action, -50), 50), self.t + 1
        return self.observe(), 1.0, False, self.t == 200, {"x": self.x}

    def observe(self):
        if self.fault and self.t == self.at:
            return {"nan": [np.nan, 0], "shape": [0, 0, 0]}[self.fault]  # or raises
        return np.array([1e-5 * self.x, self.np_random.normal(3e6, 1e6)])


def left_or_right(env, obs, info):
    return np.sign(env.unwrapped.x)


class SavedLine(Line):
    def save_state(self):
        return [int(self.x), self.t]

    def load_state(self, state):
        self.x, self.t = state
