"""Exploring and reaching goals, measured in true state. `others` needs the benchmarks group."""

import numpy as np
from common import SEEDS, cli, header, main, row, spread, train, trained

import eddict

EPISODES = 100
GOALS, STEPS_TO_GOAL, CELL = 100, 500, 0.1
CONTROLS = ("random", "random_held")
OTHERS = {
    "PointMaze": "gymnasium_robotics:PointMaze_UMaze-v3 --position achieved_goal --cell-size 0.25",
    "MiniGrid FourRooms": "minigrid:MiniGrid-FourRooms-v0 --position positions:minigrid",
    "MountainCar": "MountainCar-v0 --position positions:mountain_car",
    "FrozenLake 8x8": "FrozenLake8x8-v1 --position positions:frozen_lake",
    "Pendulum": "Pendulum-v1 --position positions:pendulum",
}


def _control(env: str, method: str) -> list[float]:
    with trained(f"--env {env} --method {method} --frames 1 --envs 1 --eval-episodes 1") as (
        run,
        _,
    ):
        flags = f"--env {env} --episodes {EPISODES} --seed"
        return [cli("eval", run, flags, seed)["episodic_coverage"] for seed in SEEDS]


def _reached(agent: eddict.Agent) -> float:
    """The share of goals, uniform over free space, that the agent ends within a cell of."""
    env = eddict.make_env(agent.env.env)
    goals, _ = env.world.scatter(np.random.default_rng(agent.seed), GOALS)
    hits = 0
    for i, goal in enumerate(goals):
        policy, obs = agent.reacher(goal), env.reset(seed=i)[0]
        for _ in range(STEPS_TO_GOAL):
            obs = env.step(policy(obs))[0]
        hits += np.linalg.norm(obs[:2] - goal[:2]) <= CELL
    return hits / GOALS


def mazes() -> None:
    header("Maze", *CONTROLS, "uniform", "frontier", "frontier / uniform", "Goals reached")
    for maze in ("u_maze", "four_rooms"):
        found = []
        for seed in SEEDS:
            with trained("--env", maze, "--seed", seed) as (folder, _):
                uniform, frontier = (
                    cli("eval", folder, "--episodes", EPISODES, "--explore", way)[
                        "episodic_coverage"
                    ]
                    for way in ("uniform", "frontier")
                )
                found.append((uniform, frontier, frontier / uniform, _reached(eddict.load(folder))))
        columns = zip(zip(*found, strict=True), (0, 0, 2, 2), strict=True)
        controls = (spread(_control(maze, method), 0) for method in CONTROLS)
        row(maze, *controls, *(spread(values, digits) for values, digits in columns))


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
    main(mazes, others)
