"""What a report costs: on a study the size of the paper's, and at the end of a run."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import psutil
import tomli_w
from common import header, main, row, trained

from eddict.store.folder import RunFolder

GAMES = ("berzerk", "hero", "montezuma_revenge", "ms_pacman", "private_eye", "seaquest")
METHODS = ("eddict", "eddict_delta", "rvic")
SEEDS = 10
LINES = 250  # what 5M frames log by default, with an evaluation in every 25th


def _fabricate(real: RunFolder, copy: RunFolder, method: str, seed: int, lines: int) -> None:
    """A run with the pictures of `real`, and with its numbers jittered and stretched."""
    rng = np.random.default_rng(list(copy.path.name.encode()))

    def jitter(record: dict[str, object]) -> dict[str, object]:
        return {
            name: value * rng.uniform(0.8, 1.2) if isinstance(value, float) else value
            for name, value in record.items()
        }

    *_, last = real.read_metrics()
    evaluated = {*real.read_summary(), "cumulative_coverage"}
    plain = {name: value for name, value in last.items() if name not in evaluated}
    settings = real.read_config() | {"method": method, "seed": seed, "frames": 20_000 * lines}
    log = (jitter(plain if n % 25 else last) | {"frames": 20_000 * n} for n in range(1, lines + 1))
    copy.path.mkdir()
    copy.config.write_text(tomli_w.dumps(settings))
    copy.metrics.write_text("".join(json.dumps(line) + "\n" for line in log))
    summary = jitter(real.read_summary()) | {"train_frames": settings["frames"]}
    copy.summary.write_text(json.dumps(summary))
    copy.codes.write_bytes(real.codes.read_bytes())
    copy.pictures.write_bytes(real.pictures.read_bytes())


def _time_report(folder: Path) -> list[str]:
    def cpu() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    start, used = time.perf_counter(), cpu()
    subprocess.check_output([sys.executable, "-m", "eddict", "report", folder])
    megabytes = RunFolder(folder).report.stat().st_size / 1e6
    return [f"{number:.1f}" for number in (time.perf_counter() - start, cpu() - used, megabytes)]


def study() -> None:
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        studies = {LINES: Path(short), 10 * LINES: Path(long)}
        for game in GAMES:
            with trained("--env", game, "--obs ram --frames 20k --eval-episodes 2") as (real, _):
                for (lines, out), method, seed in product(studies.items(), METHODS, range(SEEDS)):
                    copy = RunFolder(out / f"{game}-{method}-seed{seed}")
                    _fabricate(RunFolder(real), copy, method, seed, lines)
        header("Runs", "Lines of metrics a run", "Seconds", "CPU seconds", "Page, MB")
        for lines, out in studies.items():
            row(len(list(out.iterdir())), f"{lines:,}", *_time_report(out))


def one_run() -> None:
    header("`eddict train`", "Codes and pictures, MB", "Seconds", "CPU seconds", "Page, MB")
    for flags in ("--env u_maze", "--env ms_pacman --obs ram --frames 20k --eval-episodes 4"):
        with trained(flags) as (out, _):
            size = sum(file.stat().st_size for file in out.glob("*.safetensors"))
            row(f"`{flags}`", f"{size / 1e6:.2f}", *_time_report(out))


if __name__ == "__main__":
    main(study, one_run)
