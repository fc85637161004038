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


class Cliff(gymnasium.Env):
    """A field with a deadly strip across it, shown in bytes among decoys. There are three lives.

    The bytes are: noise, an echo of the action, x, a clock, the time left of a death, and y.
    """

    observation_space = spaces.Box(0, 255, (6,), np.uint8)
    action_space = spaces.Discrete(5)
    MOVES = 4 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.lives, self.dying, self.t = np.array([100, 100]), 3, 0, 0
        return self.observe(0)

    def step(self, action):
        self.t += 1
        if self.dying:
            self.dying -= 1
            self.lives -= not self.dying
            self.place = self.place if self.dying else np.array([100, 100])
        else:
            self.place = np.clip(self.place + self.MOVES[action], 20, 180)
            self.dying = 15 * int(self.place[1] < 70)
        obs, info = self.observe(action)
        return obs, 0.0, self.lives == 0, False, info

    def observe(self, action):
        x, y = self.place
        row = [self.np_random.integers(256), 8 * action, x, self.t % 256, 8 * self.dying, y]
        return np.array(row, np.uint8), {"place": self.place}


class NoisyField(gymnasium.Env):
    """An open field, whose position is shown beside an image of noise."""

    observation_space = spaces.Dict(
        position=spaces.Box(-200, 200, (2,)), noise=spaces.Box(0, 1, (8, 8, 3))
    )
    action_space = Cliff.action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = np.zeros(2)
        return self.step(0)[0], {}

    def step(self, action):
        self.place = np.clip(self.place + Cliff.MOVES[action], -200, 200)
        noise = self.np_random.random((8, 8, 3))
        return {"position": self.place, "noise": noise}, 0.0, False, False, {}


class Puck(gymnasium.Env):
    """A goal environment. A pushed puck slides on open ground, beside noise and a pose.

    The pose follows the push at once. Entries are in units that differ by many orders of size.
    """

    observation_space = spaces.Dict(
        achieved_goal=spaces.Box(-np.inf, np.inf, (2,), np.float64),
        desired_goal=spaces.Box(-np.inf, np.inf, (2,), np.float64),
        observation=spaces.Box(-np.inf, np.inf, (9,), np.float64),
    )
    action_space = spaces.Box(np.float32([-1, 0]), np.float32([1, 6]))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = np.zeros((4, 2))  # place, speed, pose and goal
        self.state[3] = self.np_random.uniform(-5, 5, 2)
        return self.observe(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        place, speed, pose, _ = self.state
        pose[:] = action[0], action[1] / 3 - 1
        speed += 0.3 * (0.3 * pose - speed)
        place += speed
        return self.observe(), float(speed[0]), False, False, {}

    def observe(self):
        place, speed, pose, goal = self.state.copy()
        rest = np.r_[1e3 * pose, 1e-4 * place, speed, self.np_random.normal(size=3)]
        return {"achieved_goal": place, "desired_goal": goal, "observation": rest}

    def save_state(self):
        return self.state

    def load_state(self, state):
        self.state = state.copy()
