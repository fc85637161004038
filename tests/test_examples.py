import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def first_number(script, folder):
    output = subprocess.check_output([sys.executable, EXAMPLES / script], cwd=folder, text=True)
    return float(re.search(r"-?[\d.]+", output)[0])


@pytest.mark.slow
@pytest.mark.usefixtures("_optimised")
def test_own_environment(tmp_path):
    assert first_number("own_environment.py", tmp_path) > 100


@pytest.mark.slow
def test_reach_goal(tmp_path):
    assert first_number("reach_goal.py", tmp_path) < 0.15


def test_skills_for_sb3(tmp_path):
    pytest.importorskip("stable_baselines3")
    assert first_number("skills_for_sb3.py", tmp_path) > -190


@pytest.mark.slow
def test_the_manuals_own_method_trains_and_is_imported_only_when_named(tmp_path):
    example = (EXAMPLES / "count_method.py").read_text(encoding="utf-8")
    assert example in (EXAMPLES.parent / "docs/new-method.md").read_text(encoding="utf-8")
    shutil.copy(EXAMPLES / "count_method.py", tmp_path)

    def cli(*words):
        command = [sys.executable, "-P", "-m", "eddict", *words, "--json"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    summary = json.loads(cli(*re.search("eddict (train.*)", example)[1].split()).stdout)
    run = tmp_path / summary["run"]
    assert "bits = 10" in (run / "config.toml").read_text()
    assert 0 < json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])["train_bonus"] < 1
    assert "Name it again, with --method" in cli("eval", summary["run"]).stderr
    again = json.loads(cli("eval", summary["run"], "--method", "count_method:Counts").stdout)
    assert again["episodic_coverage"] == summary["episodic_coverage"]
