"""Every method, side by side."""

import itertools
import json
import statistics
from contextlib import closing
from functools import partial

import jax
from common import SEEDS, header, main, rate, row, spread, trained, training

from eddict.learning.update import initialise, update
from eddict.methods import METHODS
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

# What a blind guess scores. METRA's predictor is right when φ moved along the skill.
CHANCE = {"vic": 1 / 50, "rvic": 1 / 16, "diayn": 1 / 50, "metra": 1 / 2}
TASKS = [name for name in METHODS if name.startswith("task")]
TASK_STEPS = 1_000_000


def _metrics(*flags: object) -> list[dict]:
    with trained(*flags) as (folder, _):
        return [*map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())]


def coverage() -> None:
    """Episodic coverage of `four_rooms` after 1M steps."""
    header("Method", "No distractor", "Distractor", "Predictor's accuracy", "Chance")
    for method in [name for name in METHODS if name not in TASKS]:
        flags = f"--env four_rooms --method {method} --eval-every 0 --seed"
        still, noisy = (
            [_metrics(flags, seed, noise)[-1] for seed in SEEDS]
            for noise in ("--no-distractor", "--distractor")
        )
        cells = (spread([run["episodic_coverage"] for run in runs], 0) for runs in (still, noisy))
        skills = ("-", "-")
        if method in CHANCE:
            skills = (spread([run["train_accuracy"] for run in noisy], 2), f"{CHANCE[method]:.2f}")
        row(f"`{method}`", *cells, *skills)


def _steps_to_succeed(**settings: object) -> float:
    """Until the task's own policy reaches the goal in 80% of 20 episodes, tried every 10k steps."""
    config = configure({"env": "four_rooms", **settings})
    with closing(Trainer(config, config.update.replay_size)) as trainer:
        for steps in range(10_000, TASK_STEPS + 1, 10_000):
            while trainer.frames < steps:
                trainer.round()
            if trainer.agent().evaluate_on(config.env, 1, 20).figures()["return"] >= 0.8:
                return steps
    return float("inf")


def task() -> None:
    """The sparse task of `four_rooms`, with each of the numbers of environments that are tuned."""
    header("Method", "Environments", "Thousands of steps, by seed", "Median")
    for method, envs in itertools.product(TASKS, (16, 64)):
        steps = [_steps_to_succeed(method=method, envs=envs, seed=seed) for seed in range(5)]
        *each, median = (f"{n / 1000:.0f}" for n in (*steps, statistics.median(steps)))
        row(f"`{method}`", envs, ", ".join(each), median)


def _flops(**settings: object) -> float:
    """Of one update of all the run's networks, as the compiler counts them."""
    total = 0.0
    for config in configure(settings).trained:
        batch = jax.tree.map(lambda x: x.update(shape=(32, *x.shape[1:])), config.policy.layout())
        start, step = (
            partial(f, config.policy.network, config.update) for f in (initialise, update)
        )
        state = jax.eval_shape(start, jax.random.key(0), batch)
        total += jax.jit(step).lower(state, batch).cost_analysis()["flops"]
    return total


def speed() -> None:
    """Montezuma's Revenge, relative to `scout`. Run it when nothing else runs."""
    cells: dict[str, list[str]] = {method: [] for method in METHODS if method != "scout"}
    for obs in ("ram", "pixels"):
        game = {"env": "montezuma_revenge", "obs": obs}
        with training(**game, method="scout") as ours:
            flops = _flops(**game, method="scout")
            for method, results in cells.items():
                with training(**game, method=method) as theirs:
                    ratio = rate(theirs) / rate(ours)
                results += [f"{ratio:.2f}", f"{_flops(**game, method=method) / flops:.1f}"]
    header("Method", "Frames/s, RAM", "Arithmetic, RAM", "Frames/s, pixels", "Arithmetic, pixels")
    for method, results in cells.items():
        row(f"`{method}`", *results)


if __name__ == "__main__":
    main(coverage, task, speed)
