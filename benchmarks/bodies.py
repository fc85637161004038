"""Continuous control. Runs are kept under runs/bodies, and continue if this is stopped."""

import json
from pathlib import Path

import numpy as np
from common import SEEDS, cli, header, main, row, spread

import eddict

MINUTES = {"ant": 30, "half_cheetah": 15}
RIVALS = ("eddict_delta", "metra", "diayn", "rnd")
CONTROLS = ("random", "random_held")
GOALS, GOAL_RANGE, GOAL_RADIUS = 50, 15.0, 1.0  # metres


def _run(env: str, method: str, seed: int, learner: str = "actor_critic") -> tuple[Path, dict]:
    folder = Path("runs/bodies", f"{env}-{method}-{learner}-seed{seed}")
    budget = "--frames 1" if method in CONTROLS else f"--minutes {MINUTES[env]}"
    flags = f"--env {env} --method {method} --learner {learner} --seed {seed} {budget}"
    cli("train --quiet --out", folder, flags)
    return folder, json.loads((folder / "summary.json").read_text())


def share_reached(agent: eddict.Agent) -> float:
    """Of goals in a square around the ant's start, those that it ends its episode at."""
    env, rng, hits = eddict.make_env("ant"), np.random.default_rng(0), 0
    for seed in range(GOALS):
        obs, place = env.reset(seed=seed)[0], rng.uniform(-GOAL_RANGE, GOAL_RANGE, 2)
        policy, is_over = agent.reacher(np.r_[place, obs[2:]]), False
        while not is_over:
            obs, _, _, is_over, _ = env.step(policy(obs))
        hits += np.linalg.norm(obs[:2] - place) <= GOAL_RADIUS
    return hits / GOALS


def walking() -> None:
    header("Body", "Million steps", "Policy coverage", "Lowest R²", "Goals reached")
    for env in MINUTES:
        folders, summaries = zip(*(_run(env, "eddict", seed) for seed in SEEDS), strict=True)
        row(
            f"`{env}`",
            spread([s["train_frames"] / 1e6 for s in summaries], 1),
            spread([s["policy_coverage"] for s in summaries], 0),
            spread([min(s["position_r2"]) for s in summaries]),
            spread([share_reached(eddict.load(f)) for f in folders], 2) if env == "ant" else "-",
        )


def _coverage(methods: tuple[str, ...], learners: tuple[str, ...]) -> None:
    header("Method", "Learner", *MINUTES)
    for method in methods:
        for learner in learners:
            runs = [[_run(env, method, seed, learner)[1] for seed in SEEDS] for env in MINUTES]
            row(method, learner, *(spread([s["policy_coverage"] for s in r], 0) for r in runs))


def controls() -> None:
    """With real-valued actions, and with those of the list."""
    _coverage(CONTROLS, ("actor_critic", "q_lambda"))


def rivals() -> None:
    _coverage(RIVALS, ("actor_critic",))


if __name__ == "__main__":
    main(walking, controls, rivals)
