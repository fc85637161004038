"""An Atari game that pays and scores nonsense, and fails if anything privileged is read."""

import random

from eddict.envs.atari import game as atari
from eddict.envs.atari.score_bytes import SCORE_BYTES


class Forbidden:
    def __getattr__(self, name):
        raise AssertionError("the table of RAM addresses was read")


class SpiedEmulator:
    def __init__(self, ale, score):
        self._ale, self._score = ale, score

    def act(self, action):
        self._ale.act(action)
        return random.uniform(-100, 100)

    def getRAM(self):  # noqa: N802
        ram = self._ale.getRAM()
        ram[self._score] = [random.randrange(256) for _ in self._score]
        return ram

    def __getattr__(self, name):
        assert name != "lives", "the lives counter was read"
        return getattr(self._ale, name)


class Scrambled(atari.Atari):
    """Build it only in a worker process: it takes the table away for good."""

    def __init__(self, settings, truth):
        atari.POSITION_BYTES = Forbidden()
        super().__init__(settings, truth)
        self.ale = SpiedEmulator(self.ale, list(SCORE_BYTES[settings.env][0]))
