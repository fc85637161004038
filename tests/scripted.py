"""Environments whose every step is known in advance. Worker processes import them too."""

import functools

import gymnasium
import numpy as np

from eddict.envs.spec import EnvSettings, EnvSpec, Simulator, Spaces

IDLE, RESET = "idle", "reset"


def run(pool, *commands):
    """Gives the first group an action, `IDLE` or `RESET` for each environment, or one for all."""
    commands = commands * (pool.groups[0].stop // len(commands))
    if RESET in commands:
        pool.reset(0, np.array([c == RESET for c in commands]))
        slots = pool.wait(0)
    if any(stepped := [c not in (IDLE, RESET) for c in commands]):
        pool.step(0, np.where(stepped, commands, "0").astype(int), np.array(stepped))
        slots = pool.wait(0)
    return slots


class Clock(gymnasium.Env):
    """Shows (episode, t). Episodes take `lengths` in turn; even ones terminate, odd ones time out.

    It pays 1 a step, and walks round three cells, as if it lost a life on every third step.
    """

    action_space = gymnasium.spaces.Discrete(3)
    observation_space = gymnasium.spaces.Box(0, np.inf, (2,))

    def __init__(self, lengths, fail_at=None, truth=False):
        self.lengths, self.fail_at, self.episode = lengths, fail_at, -1

    def reset(self, *, seed=None, options=None):
        self.episode, self.t = self.episode + 1, 0
        return self.observe(), self.info()

    def step(self, action):
        self.t += 1
        if self.t == self.fail_at:
            raise ArithmeticError("the clock broke")
        over = self.t == self.lengths[self.episode % len(self.lengths)]
        odd = self.episode % 2 == 1
        return self.observe(), 1.0, over and not odd, over and odd, self.info()

    def observe(self):
        return np.array([self.episode, self.t], np.float32)

    def info(self):
        return {"cells": [10 * self.episode + self.t % 3], "position": self.observe()}


def clock_spec(lengths, stack=1, fail_at=None):
    simulator = Simulator(functools.partial(Clock, lengths, fail_at), position_size=2)
    return EnvSpec(
        EnvSettings("clock"),
        "gymnasium",
        Spaces((2,), "float32", 3, stack),
        None,
        simulator,
        None,
        "",
    )
