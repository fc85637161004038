"""Exploring and reaching goals, measured in true state. `others` needs the benchmarks group."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from common import SEEDS, cli, header, main, row, spread, train, trained
from noisy_maze import NoisyMaze, in_wall

import eddict

EPISODES = 100
GOALS, STEPS_TO_GOAL, CELL = 100, 500, 0.1
CONTROLS = ("random", "random_held")
EXPLORERS = ("uniform", "frontier", "graph")
OTHERS = {
    "PointMaze": "gymnasium_robotics:PointMaze_UMaze-v3 --position achieved_goal --cell-size 0.25"
    " --learner q_lambda",
    "MiniGrid FourRooms": "minigrid:MiniGrid-FourRooms-v0 --position positions:minigrid",
    "MountainCar": "MountainCar-v0 --position positions:mountain_car",
    "FrozenLake 8x8": "FrozenLake8x8-v1 --position positions:frozen_lake",
    "Pendulum": "Pendulum-v1 --position positions:pendulum --learner q_lambda",
}


def _control(env: str, method: str) -> list[float]:
    with trained(f"--env {env} --method {method} --frames 1 --envs 1 --eval-episodes 1") as (
        run,
        _,
    ):
        flags = f"--env {env} --episodes {EPISODES} --seed"
        return [cli("eval", run, flags, seed)["episodic_coverage"] for seed in SEEDS]


def _share_reached(
    agent: eddict.Agent, env: gymnasium.Env, goals: Sequence[Any], place: Callable[[Any], Any]
) -> float:
    """The share of goal observations whose `place` the agent ends within a cell of."""
    hits = 0
    for i, goal in enumerate(goals):
        policy, obs = agent.reacher(goal), env.reset(seed=i)[0]
        for _ in range(STEPS_TO_GOAL):
            obs = env.step(policy(obs))[0]
        hits += np.linalg.norm(place(obs) - place(goal)) <= CELL
    return hits / len(goals)


def _reached(agent: eddict.Agent) -> float:
    """Goals are uniform over free space."""
    env = eddict.make_env(agent.env.env)
    goals, _ = env.world.scatter(np.random.default_rng(agent.seed), GOALS)
    return _share_reached(agent, env, goals, lambda obs: obs[:2])


def _reached_in_noise(agent: eddict.Agent) -> float:
    env = NoisyMaze()
    places = np.random.default_rng(agent.seed).uniform(-1, 1, (2 * GOALS, 2))
    goals = [env.observe(place) for place in places if not in_wall(*place)][:GOALS]
    return _share_reached(agent, env, goals, lambda obs: obs["position"])


def mazes() -> None:
    header("Maze", *CONTROLS, *EXPLORERS, "Goals reached")
    for maze in ("u_maze", "four_rooms"):
        found = []
        for seed in SEEDS:
            with trained("--env", maze, "--seed", seed) as (folder, _):
                coverages = (
                    cli("eval", folder, "--episodes", EPISODES, "--explore", way)[
                        "episodic_coverage"
                    ]
                    for way in EXPLORERS
                )
                found.append((*coverages, _reached(eddict.load(folder))))
        columns = zip(zip(*found, strict=True), (0, 0, 0, 2), strict=True)
        controls = (spread(_control(maze, method), 0) for method in CONTROLS)
        row(maze, *controls, *(spread(values, digits) for values, digits in columns))


def noise() -> None:
    env, found = "noisy_maze:NoisyMaze --position position --cell-size 0.1", []
    for seed in SEEDS:
        with trained("--env", env, "--seed", seed) as (folder, run):
            reached = _reached_in_noise(eddict.load(folder))
            found.append((run["episodic_coverage"], min(run["position_r2"]), reached))
    held = [train("--env", env, "--method random_held --frames 1 --seed", s) for s in SEEDS]
    columns = zip(zip(*found, strict=True), (0, 3, 2), strict=True)
    header("random_held", "eddict", "Lower R²", "Goals reached")
    row(
        spread([run["episodic_coverage"] for run in held], 0),
        *(spread(values, digits) for values, digits in columns),
    )


def others() -> None:
    header("Environment", *CONTROLS, "eddict", "Seconds")
    for name, env in OTHERS.items():
        runs = [train("--env", env, "--eval-episodes", EPISODES, "--seed", seed) for seed in SEEDS]
        row(
            name,
            *(spread(_control(env, method), 1) for method in CONTROLS),
            spread([run["episodic_coverage"] for run in runs], 1),
            f"{max(run['wall_seconds'] for run in runs):.0f}",
        )


if __name__ == "__main__":
    main(mazes, noise, others)
