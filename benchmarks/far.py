"""Exploring far with the graph. `ogbench` needs the benchmarks group."""

import time
from contextlib import closing
from pathlib import Path

import numpy as np
from common import cli, header, main, row, ship, spread, trained
from games import ROOT

import eddict
from eddict.acting.evaluator import Evaluator
from eddict.envs.spec import Spaces
from eddict.exploring.graph_builder import GraphBuilder
from eddict.exploring.routes import Router
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

SEEDS = (1, 2, 3)
MAZES = {"pointmaze-giant": "200k", "antmaze-medium": "600k"}
GAMES = {
    "montezuma_revenge": ("6500k", "--hide-score --sticky-actions 0.25"),
    "hero": ("1M", "--hide-score --eval-episodes 10"),
}
TRIES = 4  # of each of OGBench's five tasks
TASK_STEPS, TASK_PERIOD = 1_650_000, 50_000


def key_door() -> None:
    header("Explorer", "Rooms in training", "Rooms an episode", "Episodic coverage")
    for explorer in ("graph", "frontier", "uniform"):
        runs = []
        for seed in SEEDS:
            with trained("--env key_door --frames 200k --explore", explorer, "--seed", seed) as run:
                runs.append(run[1])
        figures = (("cumulative_rooms", 0), ("rooms", 1), ("episodic_coverage", 0))
        row(f"`{explorer}`", *(spread([run[key] for run in runs], n) for key, n in figures))


def solved(folder: Path) -> float:
    """The share of tries at OGBench's tasks in which `reacher` succeeds."""
    agent, successes = eddict.load(folder), []
    env = eddict.make_env(agent.env.env)
    for attempt in range(5 * TRIES):
        np.random.seed(attempt)  # noqa: NPY002  (OGBench draws its starts and goals from it)
        obs, info = env.reset(seed=attempt, options={"task_id": 1 + attempt % 5})
        policy, is_over = agent.reacher(info["goal"]), False
        while not is_over:
            obs, _, terminated, truncated, info = env.step(policy(obs))
            is_over = terminated or truncated
        successes.append(info["success"])
    return float(np.mean(successes))


def ogbench() -> None:
    header("Maze", "Steps", "Minutes", "Tasks solved")
    for maze, steps in MAZES.items():
        found = []
        for seed in SEEDS:
            flags = f"--env ogbench:{maze}-v0 --frames {steps} --eval-every 0 --eval-episodes 1"
            with trained(flags, "--seed", seed) as (folder, run):
                found.append((run["train_seconds"] / 60, solved(folder)))
        minutes, shares = zip(*found, strict=True)
        row(maze, steps, spread(minutes, 0), spread(shares, 2))


def atari() -> None:
    """A run continues in runs/far/, so that a larger budget adds to it."""
    header("Game", "Frames", "Rooms in training", "Rooms an episode", "Coverage", "Score")
    for game, (frames, flags) in GAMES.items():
        folder = ROOT / "runs/far" / game
        run = cli(
            f"train --env {game} --obs ram --method scout --explore graph --frames {frames}",
            f"{flags} --eval-every 0 --seed 2 --quiet --out {folder}",
        )
        figures = "cumulative_rooms", "rooms", "episodic_coverage", "return"
        row(game, frames, *(f"{run[k]:,.1f}" if run.get(k) is not None else "-" for k in figures))
    ship(ROOT / "runs/far/montezuma_revenge", ROOT / "pretrained/far/montezuma_revenge")


def steps_to_succeed(env: str, method: str, seed: int) -> float:
    """Until the task's own policy reaches the goal in 80% of 20 episodes. A guide's steps count."""
    config = configure({"env": env, "method": method, "seed": seed})
    evaluator = Evaluator(config.env, config.policy, np.random.SeedSequence(seed), 1, 20)
    with closing(Trainer(config, config.update.replay_size)) as trainer:
        for steps in range(TASK_PERIOD, TASK_STEPS + 1, TASK_PERIOD):
            while trainer.frames < steps:
                trainer.round()
            if evaluator.evaluate(trainer.agent().weights).figures()["return"] >= 0.8:
                return steps
    return float("inf")


def task() -> None:
    header("Method", "Thousands of steps, by seed")
    for method in ("task_eddict", "task", "task_ez"):
        steps = (steps_to_succeed("key_door", method, seed) for seed in SEEDS)
        row(f"`{method}`", ", ".join(f"{n / 1000:,.0f}" for n in steps))


def scale() -> None:
    """Straight walks over open ground, as large as OGBench's giant maze and then larger."""
    header("Area", "Nodes", "Radius", "MB", "Adding 1,024 options, ms", "One set of routes, ms")
    rng = np.random.default_rng(0)
    for times in (1, 10, 100):
        builder = GraphBuilder(Spaces((2,), "float32", 9), 2)
        for _ in range(30):
            starts, angles = rng.random((1024, 1, 2)), 2 * np.pi * rng.random((1024, 1))
            offsets = 0.9 * np.hstack([np.cos(angles), np.sin(angles)])
            paths = (9 * times**0.5 * starts + np.linspace(0, offsets, 21, axis=1)).astype("f")
            start = time.perf_counter()
            builder.add(
                lambda x: x[:, 0],
                paths[:, :, None],
                np.ones((1024, 20), bool),
                lambda codes: codes[:, -1],
            )
            adding = time.perf_counter() - start
        graph, seconds = builder.graph, []
        router = Router(graph)
        for _ in range(5):
            start = time.perf_counter()
            router.routes(1000 * rng.random(len(graph.nodes)))
            seconds.append(time.perf_counter() - start)
        size = sum(x.nbytes for x in graph[:-1]) / 1e6
        figures = f"{len(graph.nodes):,}", f"{graph.radius:.2f}", f"{size:.1f}"
        row(f"{times}x", *figures, f"{1e3 * adding:.0f}", f"{1e3 * np.median(seconds):.0f}")


if __name__ == "__main__":
    main(key_door, ogbench, atari, task, scale)
