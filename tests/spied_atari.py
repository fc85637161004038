"""An Atari game that pays nonsense, and fails if anything privileged is read from it."""

import random

from eddict.envs import atari


class Forbidden:
    def __getattr__(self, name):
        raise AssertionError("the table of RAM addresses was read")


class SpiedEmulator:
    def __init__(self, ale):
        self._ale = ale

    def act(self, action):
        self._ale.act(action)
        return random.uniform(-100, 100)

    def __getattr__(self, name):
        assert name != "lives", "the lives counter was read"
        return getattr(self._ale, name)


class Scrambled(atari.Atari):
    """Build it only in a worker process: it takes the table away for good."""

    def __init__(self, settings, truth):
        atari.POSITION_BYTES = Forbidden()
        super().__init__(settings, truth)
        self.ale = SpiedEmulator(self.ale)
