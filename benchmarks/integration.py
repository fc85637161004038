"""JAX environments, and our wrappers under Stable-Baselines3's PPO."""

import tempfile

import gymnasium
import numpy as np
from common import header, main, rate, row, spread, train, training

import eddict

SEEDS = (1, 2, 3)
JAX_ENVS = {
    "gymnax/MountainCar-v0": "--position positions:mountain_car",
    "gymnax/Swimmer-misc": "--position xy",
    "brax/ant": "--position position",
    "gymnax/FourRooms-misc": "--position pos",
    "gymnax/Acrobot-v1": "--position positions:acrobot_tip",
    "brax/reacher": "--position positions:brax_finger_tip",
}
PPO_STEPS, PPO_SETTINGS = 40_000, {"n_steps": 512, "gamma": 0.95, "learning_rate": 1e-3}


def coverage() -> None:
    methods = ("eddict", "random", "random_held")
    header("Environment", *methods)

    def cells(env: str, method: str, seed: int) -> float:
        flags = f"--env {env} {JAX_ENVS[env]} --method {method} --seed {seed} --eval-every 0"
        return train(flags, "--frames 1" * (method != "eddict"))["episodic_coverage"]

    for env in JAX_ENVS:
        row(env, *(spread([cells(env, m, seed) for seed in SEEDS], 1) for m in methods))


def against_workers() -> None:
    header("Method", "Gymnasium's MountainCar, steps/s", "gymnax's")
    for method in ("eddict", "task", "random"):
        with (
            training(env="MountainCar-v0", method=method) as workers,
            training(env="gymnax/MountainCar-v0", method=method) as scan,
        ):
            theirs, ours = np.mean([(rate(workers), rate(scan)) for _ in range(3)], axis=0)
        row(f"`{method}`", f"{theirs:,.0f}", f"{ours / theirs:.1f}×")


def ppo() -> None:
    from stable_baselines3 import PPO
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor

    def car() -> gymnasium.Env:
        return gymnasium.make("MountainCar-v0")

    def score(env: gymnasium.Env, test: gymnasium.Env, steps: int, seed: int) -> float:
        model = PPO("MlpPolicy", env, **PPO_SETTINGS, seed=seed, device="cpu").learn(steps)
        return evaluate_policy(model, Monitor(test))[0]

    wrapped, plain = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as out:
            agent = eddict.train("MountainCar-v0", frames="100k", seed=seed, out=out, quiet=True)
        env = eddict.CodeObservation(eddict.IntrinsicBonus(car(), agent), agent)
        wrapped.append(score(env, eddict.CodeObservation(car(), agent), PPO_STEPS, seed))
        plain.append(score(car(), car(), PPO_STEPS + agent.frames, seed))
    header("With the wrappers", "Without, given the agent's steps too")
    row(spread(wrapped, 0), spread(plain, 0))


if __name__ == "__main__":
    main(coverage, against_workers, ppo)
