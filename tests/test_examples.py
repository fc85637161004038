import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import loopback
import numpy as np
import pytest

import eddict

pytestmark = pytest.mark.usefixtures("_optimised")  # as users run them
EXAMPLES = Path(__file__).parents[1] / "examples"


def first_number(script, folder):
    output = subprocess.check_output([sys.executable, EXAMPLES / script], cwd=folder, text=True)
    return float(re.search(r"-?[\d.]+", output)[0])


@pytest.mark.slow
def test_own_environment(tmp_path):
    assert first_number("own_environment.py", tmp_path) > 100


@pytest.mark.slow
def test_reach_goal(tmp_path):
    assert first_number("reach_goal.py", tmp_path) < 0.15


@pytest.mark.slow
def test_own_jax_environment(tmp_path):
    assert first_number("own_jax_environment.py", tmp_path) > 40


@pytest.mark.slow
@pytest.mark.parametrize("logger", ["wandb", "mlflow"])
def test_a_logger_gets_the_last_line_with_no_network(logger, tmp_path):
    if not (find_spec(logger) and loopback.is_available()):
        pytest.skip(f"needs {logger} and unshare")
    silent = {"WANDB_ERROR_REPORTING": "false", "MLFLOW_DISABLE_TELEMETRY": "true"}
    script = str(EXAMPLES / f"log_to_{logger}.py")
    command = [*loopback.UNSHARE, sys.executable, loopback.__file__, "runpy:run_path", script]
    env = os.environ | silent | {"HOME": str(tmp_path)}
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
    (run,) = (tmp_path / "runs").iterdir()
    assert f"{eddict.load(run).frames} frames logged" in output


@pytest.mark.slow
def test_the_tutorial_runs_in_a_kernel(tmp_path):
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert sum('<progress value="1.000">' in data.get("text/html", "") for data in shown) == 1
    assert any(data.get("text/plain", "").startswith("<Agent: eddict") for data in shown)
    assert any("image/png" in data for data in shown)
    assert "Warning" not in str([output.get("text") for output in outputs])


def test_the_encoder_gives_the_same_codes_in_pytorch(maze_run, maze_agent):
    if not find_spec("torch"):
        pytest.skip("needs torch")
    command = [sys.executable, EXAMPLES / "encoder_in_pytorch.py", maze_run / "agent"]
    code = json.loads(subprocess.check_output([*command, "0.1", "-0.7", "0.3", "0"]))
    np.testing.assert_allclose(code, maze_agent.encode([0.1, -0.7, 0.3, 0]), atol=1e-5)


@pytest.mark.slow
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

    words = re.search("eddict (train.*)", example)[1].split()
    summary = json.loads(cli(*words, "--frames=100k").stdout)
    run = tmp_path / summary["run"]
    assert "bits = 10" in (run / "config.toml").read_text()
    assert 0 < json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])["train_bonus"] < 1
    assert "Name it again, with --method" in cli("eval", summary["run"]).stderr
    again = json.loads(cli("eval", summary["run"], "--method", "count_method:Counts").stdout)
    assert again["episodic_coverage"] == summary["episodic_coverage"]
