"""Every method, side by side."""

import json
import statistics
from functools import partial

import jax
from common import SEEDS, header, main, rate, row, spread, trained, training

from eddict.learning.update import initialise, update
from eddict.methods import METHODS
from eddict.runs.config import configure

# What a blind guess scores. METRA's predictor is right when φ moved along the skill.
CHANCE = {"vic": 1 / 50, "rvic": 1 / 16, "diayn": 1 / 50, "metra": 1 / 2}
TASKS = [name for name in METHODS if name.startswith("task")]
TASK_STEPS = 2_000_000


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


def task() -> None:
    """Steps until the task's own policy reaches the far goal of `four_rooms` 80% of the time."""
    header("Method", "Steps to 80% success, by seed", "Median", "Success at the end")
    for method in TASKS:
        flags = f"--env four_rooms --method {method} --frames {TASK_STEPS} --eval-every 100k"
        runs = [_metrics(flags, "--seed", seed) for seed in range(5)]
        steps = [
            next((x["frames"] for x in lines if (x.get("return") or 0) >= 0.8), float("inf"))
            for lines in runs
        ]
        *each, median = (
            f"{n / 1e6:.2f}M" if n < float("inf") else "never"
            for n in (*steps, statistics.median(steps))
        )
        row(f"`{method}`", ", ".join(each), median, spread([r[-1]["return"] for r in runs], 2))


def _flops(**settings: object) -> float:
    """Of one update of all the run's networks, as the compiler counts them."""
    total = 0.0
    for role in configure(settings).roles:
        batch = jax.tree.map(lambda x: x.update(shape=(32, *x.shape[1:])), role.policy.layout())
        start, step = (partial(f, role.policy.network, role.learner) for f in (initialise, update))
        state = jax.eval_shape(start, jax.random.key(0), batch)
        total += jax.jit(step).lower(state, batch).cost_analysis()["flops"]
    return total


def speed() -> None:
    """Montezuma's Revenge, relative to `eddict`. Run it when nothing else runs."""
    cells: dict[str, list[str]] = {method: [] for method in METHODS if method != "eddict"}
    for obs in ("ram", "pixels"):
        game = {"env": "montezuma_revenge", "obs": obs}
        with training(**game) as ours:
            flops = _flops(**game)
            for method, results in cells.items():
                with training(**game, method=method) as theirs:
                    ratio = rate(theirs) / rate(ours)
                results += [f"{ratio:.2f}", f"{_flops(**game, method=method) / flops:.1f}"]
    header("Method", "Frames/s, RAM", "Arithmetic, RAM", "Frames/s, pixels", "Arithmetic, pixels")
    for method, results in cells.items():
        row(f"`{method}`", *results)


if __name__ == "__main__":
    main(coverage, task, speed)
