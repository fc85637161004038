"""Training's speed and memory. Run it when nothing else is running."""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import gymnasium
import numpy as np
import psutil
from common import header, main, rate, row, spread, training
from emulation import WARM_UP_FRAMES, beside_emulators

TRAIN = [sys.executable, "-m", "eddict", "train", "--quiet", "--json"]


def emulators() -> None:
    """Training against bare emulators."""
    cases = [("random", "ram"), *itertools.product(("eddict", "scout"), ("ram", "pixels"))]
    header("Game", "Bare emulators, frames/s", *(f"`{method}`, {obs}" for method, obs in cases))
    for game in ("montezuma_revenge", "seaquest"):
        limits, ratios = [], []
        for method, obs in cases:
            with training(WARM_UP_FRAMES, env=game, method=method, obs=obs) as step:
                bare, ours = beside_emulators(game, step)
            limits += bare
            ratios.append(f"{sum(ours) / sum(bare):.0%}")
        row(game, spread(limits, 0), *ratios)


def memory() -> None:
    """The memory of all of a run's processes."""
    flags = "--env seaquest --frames 750k --eval-every 100k --eval-episodes 2 --memory 2GB"
    peaks = [0, 0, 0, 0, 0]
    with tempfile.TemporaryDirectory() as out:
        run = psutil.Popen([*TRAIN, "--out", out, *flags.split()], stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess, FileNotFoundError, IndexError):
                last = Path(out, "metrics.jsonl").read_text().splitlines()[-1]
                fifth = min(json.loads(last)["frames"] // 150_000, 4)
                used = sum(p.memory_info().rss for p in [run, *run.children()])
                peaks[fifth] = max(peaks[fifth], used)
            time.sleep(0.2)
    header("Budget, GB", "Peak to 150k frames", "300k", "450k", "600k", "The end, with the report")
    row(2, *(f"{peak / 1e9:.2f}" for peak in peaks))


def workers() -> None:
    """Our workers against Gymnasium's, both stepping 16 environments with random actions."""
    header("Environment", "`AsyncVectorEnv`, steps/s", "Ours")
    for name in ("CartPole-v1", "Acrobot-v1"):
        with (
            closing(gymnasium.make_vec(name, 16, "async", {"context": "spawn"})) as envs,
            training(env=name, method="random", envs=16) as step,
        ):
            envs.reset(seed=0)

            def their_step(envs=envs) -> int:
                return len(envs.step(envs.action_space.sample())[1])

            theirs, ours = np.mean([(rate(their_step), rate(step)) for _ in range(2)], axis=0)
        row(name, f"{theirs:,.0f}", f"{ours / theirs:.1f}×")


if __name__ == "__main__":
    main(emulators, workers, memory)
