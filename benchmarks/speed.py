"""Speed and memory. Run it when nothing else is running."""

import multiprocessing
import os
import subprocess
import tempfile
import time
import timeit
from contextlib import closing, suppress
from unittest import mock

import gymnasium
import numpy as np
import psutil
from common import command, header, main, row, train, trained

import eddict
from eddict.envs.atari import load_emulator

SECONDS = 15


def _bare_emulator(game: str) -> float:
    ale = load_emulator(game)
    legal = ale.getMinimalActionSet()
    actions = [legal[i] for i in np.random.default_rng(0).integers(len(legal), size=100)]
    frames, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < SECONDS / 2:
        for action in actions:
            ale.act(action)
            frames += 1
            if ale.game_over():  # a finished game ignores `act`, which would flatter the rate
                ale.reset_game()
    return frames / seconds


def emulators() -> None:
    """Training against bare emulators: one process a core that only acts at random."""
    from eddict.machine import cores

    header("Game", "Bare emulators, frames/s", "`random`, RAM", "`eddict`, RAM", "`eddict`, pixels")
    for game in ("montezuma_revenge", "seaquest"):
        with multiprocessing.get_context("spawn").Pool(cores()) as pool:
            bare = sum(pool.map(_bare_emulator, [game] * cores(), chunksize=1))
        budget = f"--env {game} --minutes {SECONDS / 60} --eval-every 0 --eval-episodes 1"
        ways = ("--obs ram --method random", "--obs ram", "--obs pixels")
        rates = [train(budget, way)["frames_per_second"] for way in ways]
        row(game, f"{bare:,.0f}", *(f"{rate / bare:.0%}" for rate in rates))


def memory() -> None:
    """The memory of all of a run's processes, by thirds. Its replay is full within the first."""
    flags = "--env seaquest --frames 600k --eval-every 100k --eval-episodes 2 --memory 2GB"
    samples = []
    with tempfile.TemporaryDirectory() as out:
        run = psutil.Popen(command("train --quiet --out", out, flags), stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                samples.append(sum(p.memory_info().rss for p in [run, *run.children()]))
            time.sleep(0.2)
    header("Budget, GB", "Peak in the first third", "Second", "Last, with the report")
    row(2, *(f"{third.max() / 1e9:.2f}" for third in np.array_split(samples, 3)))


def start_up() -> None:
    """Bare `eddict train`, from the command to the report."""
    header("Compilation", "Seconds", "Of which training", "Evaluating during training")
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, XDG_CACHE_HOME=cache):
        for state in ("cold", "cached"):
            run = train()
            keys = ("wall_seconds", "train_seconds", "monitor_seconds")
            row(state, *(f"{run[key]:.1f}" for key in keys))


def workers() -> None:
    """Our workers against Gymnasium's, both stepping 32 environments with random actions."""
    from eddict.runs.config import configure
    from eddict.runs.trainer import Trainer

    def rate(step) -> float:
        steps, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < SECONDS / 5:
            steps += step()
        return steps / seconds

    header("Environment", "`AsyncVectorEnv`, steps/s", "Ours")
    for name in ("CartPole-v1", "Pendulum-v1", "Acrobot-v1"):
        options = {"context": "spawn"}
        with closing(gymnasium.make_vec(name, 32, "async", options)) as envs:
            envs.reset(seed=0)
            actions = envs.action_space.sample()
            theirs = rate(lambda envs=envs, actions=actions: len(envs.step(actions)[1]))
        config = configure({"env": name, "method": "random", "envs": 32})
        with closing(Trainer(config, capacity=0)) as trainer:

            def our_round(trainer=trainer) -> int:
                before = trainer.frames
                trainer.round()
                return trainer.frames - before

            row(name, f"{theirs:,.0f}", f"{rate(our_round) / theirs:.1f}×")


def calls() -> None:
    """What users call on a trained maze agent."""
    with trained() as (folder, _):
        agent = eddict.load(folder)
    env = eddict.make_env("u_maze")
    obs = env.reset(seed=0)[0]
    path = [env.step(4)[0] for _ in range(200)]
    header("Call", "Microseconds an observation")
    policies = {
        "option": agent.option([0.5, 0]),
        "explorer": agent.explorer(seed=0),
        "reacher": agent.reacher([0, -0.8, 0, 0]),
    }
    for name, policy in policies.items():
        seconds = min(timeit.repeat(lambda p=policy: [p(obs) for obs in path], number=1))
        row(f"`{name}`", f"{1e6 * seconds / len(path):.0f}")
    for n in (1, 10_007, 1_000_003):
        batch = np.tile(obs, (n, 1))
        seconds = min(timeit.repeat(lambda batch=batch: agent.encode(batch), number=1))
        row(f"`encode`, {n:,} at once", f"{1e6 * seconds / n:.2f}")


if __name__ == "__main__":
    main(emulators, memory, start_up, workers, calls)
