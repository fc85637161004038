"""The limit on training's speed: bare emulators, one process a core, that only act at random."""

import os
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from common import TURNS, rate

from eddict.envs.atari.game import load_emulator
from eddict.envs.spec import EnvSettings

WARM_UP_FRAMES = 250_000  # after these, a run does what it will do for the rest of its time


def beside_emulators(game: str, step: Callable[[], int]) -> tuple[list[float], list[float]]:
    """The frames/s of bare emulators and of `step`, which take turns."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, __file__, game]
    emulators = [subprocess.Popen(command, **pipes) for _ in os.sched_getaffinity(0)]
    for emulator in emulators:
        emulator.stdout.readline()  # it is ready
    bare, ours = [], []
    for _ in range(TURNS):
        for emulator in emulators:
            print(file=emulator.stdin, flush=True)
        bare.append(sum(float(emulator.stdout.readline()) for emulator in emulators))
        ours.append(rate(step))
    for emulator in emulators:
        emulator.communicate()
    return bare, ours


def _emulate(game: str) -> None:
    """Takes a turn for each line of input, and prints its rate."""
    ale, rng = load_emulator(EnvSettings(game)), np.random.default_rng(0)
    legal = ale.getMinimalActionSet()

    def step() -> int:
        for i in rng.integers(len(legal), size=100).tolist():
            ale.act(legal[i])
            if ale.game_over():  # a finished game ignores `act`, which would flatter the rate
                ale.reset_game()
        return 100

    print(flush=True)
    for _ in sys.stdin:
        print(rate(step), flush=True)


if __name__ == "__main__":
    _emulate(sys.argv[1])
