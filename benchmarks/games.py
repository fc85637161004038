"""What the Atari benchmarks share: running a study, publishing it, and the cells of its tables."""

import json
import statistics
import tomllib
from pathlib import Path

from common import Summary, ship

import eddict
from eddict.reporting.published import published

ROOT = Path(__file__).parents[1]

Runs = dict[Path, Summary]


def study(name: str, **flags: object) -> Runs:
    """Continues a study in runs/. Gives each run's summary, under the settings that name it."""
    out = ROOT / "runs" / name
    eddict.study(ROOT / "studies" / f"{name}.toml", out=out, **flags)
    runs = {}
    for folder in (out / run for run in json.loads((out / "study.json").read_bytes())["runs"]):
        config = tomllib.loads((folder / "config.toml").read_text(encoding="utf-8"))
        names = {"run": folder.name} | {key: config[key] for key in ("env", "method", "seed")}
        runs[folder] = names | json.loads((folder / "summary.json").read_bytes())
        if config["obs"] == "ram" and not config.get("hide_score"):  # so it is not reward-free
            del runs[folder]["return"]
    return runs


def publish(name: str, runs: Runs) -> None:
    lines = (json.dumps(summary) + "\n" for summary in runs.values())
    (ROOT / "results" / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


def ship_median(runs: Runs, destination: Path) -> None:
    """Of an even number of seeds, the lower of the middle two."""
    ranked = sorted(runs, key=lambda folder: runs[folder]["episodic_coverage"])
    ship(ranked[(len(ranked) - 1) // 2], destination)


def select(runs: Runs, **wanted: object) -> Runs:
    return {folder: run for folder, run in runs.items() if wanted.items() <= run.items()}


def grouped(runs: Runs, key: str) -> dict[str, Runs]:
    return {value: select(runs, **{key: value}) for value in column(runs, key)}


def by_variant(runs: Runs) -> dict[str, Runs]:
    """By the settings in each run's name."""
    for run in runs.values():
        run["variant"] = " ".join(word for word in run["run"].split("-") if "=" in word)
    return {
        f"`{name}`" if name else "None": ours for name, ours in grouped(runs, "variant").items()
    }


def column(runs: Runs, key: str) -> list:
    return [run[key] for run in runs.values()]


def mean(runs: Runs, key: str, digits: int = 0) -> str:
    values = column(runs, key)
    return "-" if None in values else f"{statistics.mean(values):z,.{digits}f}"


def mean_and_range(runs: Runs, key: str = "episodic_coverage", digits: int = 0) -> str:
    values = column(runs, key)
    if len(values) == 1 or None in values:
        return mean(runs, key, digits)
    return f"{mean(runs, key, digits)} ({min(values):z,.{digits}f} to {max(values):z,.{digits}f})"


def worst_r2(runs: Runs) -> str:
    return ", ".join(f"{min(axis):z.2f}" for axis in zip(*column(runs, "position_r2"), strict=True))


def paper(game: str) -> list[str]:
    """The episodic coverage of the paper's EDDICT, and of its best method."""
    final = [q.figures["episodic_coverage"].value for q in published(game) if q.source == "paper"]
    return [f"{final[0]:,.0f}", f"{max(final):,.0f}"] if final else ["-", "-"]
