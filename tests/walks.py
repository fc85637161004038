"""A dot on a plane, and the many ways in which users' environments are unusual."""

import multiprocessing
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

MOVES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
# Nothing is compiled for `random`, so such a run costs little more than its workers' start.
QUICK = {"method": "random", "frames": 80, "envs": 2, "workers": 1, "eval_episodes": 1}


class Walk(gymnasium.Env):
    action_space = spaces.Discrete(4)

    def __init__(self, size=1.0, reward=1.0, steps=30, width=2, wall=1e6):
        self.size, self.reward, self.steps, self.wall = size, reward, steps, wall
        self.observation_space = spaces.Box(-np.inf, np.inf, (width,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.t = np.zeros(2), 0
        return self.observe(), self.info()

    def step(self, action):
        self.place = np.minimum(self.place + self.size * MOVES[action], self.wall)
        self.t += 1
        return self.observe(), self.reward, False, self.t == self.steps, self.info()

    def observe(self):
        return np.resize(self.place, self.observation_space.shape).astype(np.float32)

    def info(self):
        return {"place": self.place}


class Pendulum(Walk):
    """It has the name of one of Gymnasium's."""


class Saved(Walk):
    def save_state(self):
        return {"at": (self.place, self.t), 1: self.np_random.bit_generator.state}

    def load_state(self, state):
        assert isinstance(state["at"], tuple)
        (self.place, self.t), self.np_random.bit_generator.state = state["at"], state[1]

    def observe(self):
        return super().observe() + self.np_random.normal(size=2).astype(np.float32)


class GloballyNoisy(Saved):
    def observe(self):
        return super().observe() + np.random.rand() + random.random()  # noqa: NPY002


class Unseeded(Walk):
    def observe(self):
        return super().observe() + np.random.default_rng().random()


class Strict(Saved):
    """It allows two of its actions at a time, and raises at the others."""

    def info(self):
        return super().info() | {"action_mask": np.roll(np.int8([1, 1, 0, 0]), self.t)}

    def step(self, action):
        assert self.info()["action_mask"][action], "a forbidden action"
        return super().step(action)


class SmallSeeds(Walk):
    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)  # as dm_control does
        return super().reset(seed=seed)


class OldReset(Walk):
    def reset(self):
        return super().reset()[0]


class OldStep(Walk):
    def step(self, action):
        return *super().step(action)[:3], {}


class Loud(Walk):
    def step(self, action):
        print("from Python")
        os.write(1, b"from C\n")
        return super().step(action)


class Painted(Walk):
    metadata = {"render_modes": ["rgb_array"]}
    render_mode = property(lambda self: self._mode)

    def __init__(self, render_mode=None):
        super().__init__()
        self._mode = render_mode

    def render(self):
        return np.full((8, 8, 3), 200, np.uint8) if self._mode else None


class Unpainted(Painted):
    def render(self):
        raise ImportError("no pygame")


class Crashing(Walk):
    def step(self, action):
        if self.t == 25:
            os.kill(os.getpid(), signal.SIGSEGV)
        return super().step(action)


class Sleepy(Walk):
    """Each step takes `nap` seconds once the file `flag` exists; the first to see it removes it."""

    def __init__(self, flag, nap, once=True):
        super().__init__()
        self.flag, self.nap, self.once = Path(flag), nap, once

    def step(self, action):
        if self.flag.exists():
            if self.once:
                self.flag.unlink()
            time.sleep(self.nap)
        return super().step(action)


class Logged(Saved):
    """Writes + to a file when it is built, and - when it is closed."""

    def __init__(self, log):
        super().__init__()
        self.log = Path(log)
        self.note("+")

    def note(self, text):
        with self.log.open("a") as file:
            file.write(text)

    def close(self):
        self.note("-")


class WithHelpers(Walk):
    """Its helpers write their process ids as the names of files in `folder`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)
        self.program = subprocess.Popen(["sleep", "600"])
        self.fork = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
        self.fork.start()
        for helper in (self.program, self.fork):
            (self.folder / str(helper.pid)).touch()

    def close(self):
        self.program.terminate()
        self.fork.terminate()
        self.program.wait()
        self.fork.join()
        (self.folder / "closed").touch()
