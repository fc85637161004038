"""Scout on Atari. It continues its studies in runs/, and fills results/ and pretrained/scout/."""

import itertools
import math
from pathlib import Path

from common import Summary, header, main, row, spread
from games import (
    ROOT,
    by_variant,
    column,
    grouped,
    mean,
    mean_and_range,
    paper,
    publish,
    select,
    ship_median,
    study,
    worst_r2,
)

import eddict
from eddict.envs.atari.game import ACTION_REPEAT
from eddict.reporting.published import CONTROLS


def _play_as_long(folder: Path, control: Summary, frames: int) -> Summary:
    """A control's lifetime coverage, in just enough whole episodes to last `frames`."""
    agent, cells, played = eddict.load(folder), set(), 0
    seeds = itertools.count(1000 * (1 + agent.seed))
    while played < frames:
        episodes = math.ceil((frames - played) * control["episodes"] / control["eval_frames"])
        for episode in agent.evaluate(episodes, next(seeds)).episodes:
            if played < frames:
                cells |= episode.cells
                played += ACTION_REPEAT * episode.steps
    return {"matched_lifetime_coverage": len(cells), "matched_eval_frames": played}


def ram() -> None:
    runs = study("scout_atari")
    for folder, run in runs.items():
        if run["method"] in CONTROLS:
            [rival] = select(runs, env=run["env"], seed=run["seed"], method="scout").values()
            run |= _play_as_long(folder, run, rival["eval_frames"])
    publish("scout_atari", runs)

    games = {
        game: [select(runs, env=game, method=method) for method in ("scout", *CONTROLS)]
        for game in column(runs, "env")
    }
    header("Game", "`scout`", "Paper's EDDICT", "Paper's best", "`random`", "`random_held`")
    for game, (ours, *controls) in games.items():
        row(
            game,
            mean_and_range(ours),
            *paper(game),
            *(mean(c, "episodic_coverage") for c in controls),
        )
    header("Game", "Lifetime", *(f"`{c}`" for c in CONTROLS), "Steps", "Code error", "R²")
    for game, (ours, *controls) in games.items():
        row(
            game,
            mean(ours, "lifetime_coverage"),
            *(mean(control, "matched_lifetime_coverage") for control in controls),
            mean(ours, "episode_steps"),
            mean(ours, "code_error", 2),
            worst_r2(ours),
        )
        ship_median(ours, ROOT / "pretrained/scout" / game)
    seconds = column(select(runs, method="scout"), "train_seconds")
    print("\nSeconds of training a run:", spread(seconds, 0))


def pixels() -> None:
    runs = study("scout_atari_pixels", seed=0)
    publish("scout_atari_pixels", runs)
    header("Game", "`scout`", "Paper's EDDICT", "Paper's best", "Lifetime", "Steps", "Return", "R²")
    for game, ours in grouped(runs, "env").items():
        others = (mean(ours, key) for key in ("lifetime_coverage", "episode_steps", "return"))
        row(game, mean_and_range(ours), *paper(game), *others, worst_r2(ours))


def ablation() -> None:
    runs = study("scout_atari_ablation", seed=0)
    publish("scout_atari_ablation", runs)
    games = grouped(runs, "env")
    header("Variant", *(title for game in games for title in (game, "Lifetime")))
    for name, variant in by_variant(runs).items():
        cells = []
        for ours in grouped(variant, "env").values():
            cells += mean_and_range(ours), mean(ours, "lifetime_coverage")
        row(name, *cells)


if __name__ == "__main__":
    main(ram, pixels, ablation)
