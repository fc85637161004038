"""Run folders with chosen numbers in them, for reports to read."""

import json
from pathlib import Path

import tomli_w

from eddict.reporting.groups import group_runs
from eddict.reporting.sources import find_runs
from eddict.store.folder import RunFolder

RECORDED = Path(__file__).parent / "reporting" / "recorded"  # real runs; see its README


def write_run(path, figures=None, lines=(), **settings):
    """A finished run if it has `figures`."""
    settings = {"env": "u_maze", "method": "eddict", "seed": 0, "frames": 1000} | settings
    folder = RunFolder(path)
    path.mkdir(parents=True)
    folder.config.write_text(tomli_w.dumps(settings))
    if figures is not None:
        folder.summary.write_text(json.dumps({"train_frames": settings["frames"]} | figures))
    if lines:
        folder.metrics.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def write_seeds(root, values, metric="episodic_coverage", **settings):
    """A run for each of `values`, with seeds from 0."""
    for seed, value in enumerate(values):
        name = f"run{len(list(root.glob('*')))}"
        write_run(root / name, {metric: value}, seed=seed, **settings)


def write_study(path, **entries):
    path.mkdir(exist_ok=True)
    study = {"format": 1, "title": "A study", "about": "", "runs": [], "failed": {}} | entries
    (path / "study.json").write_text(json.dumps(study))


def groups_in(*paths):
    return group_runs(find_runs(paths).runs)
