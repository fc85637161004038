"""Every method, side by side."""

import json
import statistics

from common import SEEDS, header, main, row, spread, train, trained

from eddict.methods import METHODS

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


def speed() -> None:
    """Frames/s on Montezuma's Revenge, relative to `eddict`. Run it when nothing else runs."""
    header("Method", "RAM", "Pixels")
    flags = "--env montezuma_revenge --minutes 0.07 --eval-every 0 --eval-episodes 1"
    rates = {}
    for method in METHODS:
        runs = [train(flags, "--method", method, "--obs", obs) for obs in ("ram", "pixels")]
        rates[method] = [run["frames_per_second"] for run in runs]
        row(
            f"`{method}`",
            *(f"{a / b:.2f}" for a, b in zip(rates[method], rates["eddict"], strict=True)),
        )


if __name__ == "__main__":
    main(coverage, task, speed)
