"""A run that stops and goes on is the run that never stopped."""

import importlib.util
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from stopping import TINY, interrupt, is_alive, launch, timeless_log, wait_for, weights

import eddict.cli
from eddict.store.folder import RunFolder
from eddict.training import presets

pytestmark = pytest.mark.usefixtures("_no_report", "_brief_steering")
FIXTURES = Path(__file__).parents[1] / "fixtures"
GAME = {"env": "breakout", "sticky_actions": 0.25, "frames": 8000, "log_every": 1000}
SCOUT = {"method": "scout", "warm_up": 20}
CASES = {
    "maze": {"frames": 40_000, "eval_every": 8000, "log_every": 1500, "replay_size": 100},
    "guided": {"method": "task_eddict", "env": "distractor", "weight_period": 60},
    "pixels": {**GAME, **SCOUT, "eval_every": 2000, "replay_size": 50, "replay_ratio": 1},
    "memory": {**GAME, **SCOUT, "obs": "ram", "replay_on": "device"},
    "sparse": {**GAME, "obs": "ram"},
    "keypoint": {**GAME, "replay_ratio": 1},
    "own": {"env": "toys:SavedLine", "episode_steps": 70},
    "real": {"env": "toys:Puck", "episode_steps": 70, "replay_ratio": 4},
    "ant": {"env": "ant", "replay_ratio": 4},
    "point_mass": {"env": "point_mass", "frames": 800},
}


QUICK = ["maze", "own"]
SLOW = [pytest.param(case, marks=pytest.mark.slow) for case in CASES if case not in QUICK]


@pytest.mark.parametrize("case", QUICK + SLOW)
def test_stopping_and_extending_change_no_weight_and_no_line(case, tmp_path, request):
    if case not in QUICK:  # the same weights get the same final evaluation
        request.getfixturevalue("_no_evaluation")
    if case in ("ant", "point_mass") and not importlib.util.find_spec("mujoco"):
        pytest.skip("needs the mujoco extra")
    settings, whole, parts = TINY | CASES[case], tmp_path / "whole", tmp_path / "parts"
    eddict.train(out=whole, **settings, workers=2)
    interrupt(4, out=parts, **settings)
    if case == "maze":
        eddict.train(out=parts, **settings | {"frames": settings["frames"] * 3 // 4})
    eddict.train(out=parts, **settings, workers=1)
    assert weights(parts) == weights(whole)
    assert timeless_log(parts) == timeless_log(whole)


def test_an_environment_that_cannot_be_saved_restarts_and_says_so(tmp_path, capsys):
    settings = TINY | {"env": "toys:Line", "out": tmp_path, "quiet": False}
    interrupt(2, **settings)
    eddict.train(**settings)
    assert "at frame 240. Its environments cannot be saved" in capsys.readouterr().err
    assert timeless_log(tmp_path)[-1]["restarted_episodes"] == 4


@pytest.mark.usefixtures("_no_evaluation")
def test_signals_and_kills_lose_nothing_and_leave_no_process(tmp_path):
    flags = "--env breakout --obs ram --envs 4 --batch-size 2 --width 8 --log-every 1k --frames 16k"
    flags += " --predictor dense --risk-penalty 0"  # the others are slow to trace, and have cases
    words = ["train", *flags.split(), "--eval-episodes", 1, "--checkpoint-minutes", 0.002, "--out"]
    folder = RunFolder(tmp_path / "parts")
    for number in (signal.SIGTERM, signal.SIGKILL):
        before = folder.saved_checkpoints()
        run = launch(*words, folder.path)
        wait_for(lambda before=before: not set(folder.saved_checkpoints()[:1]) <= set(before))
        workers = psutil.Process(run.pid).children()
        for process in [run, *workers] if number == signal.SIGTERM else [run]:  # as Slurm does
            process.send_signal(number)
        said = run.communicate(timeout=30)[1]
        assert run.returncode == -number
        wait_for(lambda workers=workers: not any(map(is_alive, workers)))
        if number == signal.SIGTERM:
            stopped_at = f"at frame {eddict.load(folder.path).frames:,}."
        assert stopped_at in said

    for out in (folder.path, tmp_path / "whole"):
        assert eddict.cli.main([*map(str, words), str(out)]) == 0
    assert weights(folder.path) == weights(tmp_path / "whole")
    assert timeless_log(folder.path) == timeless_log(tmp_path / "whole")


def test_a_run_keeps_the_defaults_that_it_began_with(tmp_path, monkeypatch):
    interrupt(2, out=tmp_path, **TINY)
    monkeypatch.setitem(presets.FAST["world", "state"], "learning_rate", 0.5)
    eddict.train(out=tmp_path, **TINY)
    assert RunFolder(tmp_path).read_config()["learning_rate"] == 2e-3


@pytest.mark.parametrize(
    ("name", "frames", "own"),
    [
        ("run_format_1", 640, {"env": "pong"}),
        ("run_0.2.0", 1280, {"env": "ms_pacman", **SCOUT}),
    ],
)
def test_a_run_of_format_1_opens_and_goes_on(name, frames, own, tmp_path):
    run = shutil.copytree(FIXTURES / name, tmp_path / "run")
    before = timeless_log(run)
    assert eddict.load(run).frames == frames
    settings = {"envs": 2, "width": 4, "batch_size": 2, "log_every": 100, "eval_episodes": 1}
    agent = eddict.train(**own, obs="ram", frames=2 * frames, out=run, quiet=True, **settings)
    after = timeless_log(run)
    assert agent.frames == 2 * frames
    assert after[: len(before)] == before
    assert [line["frames"] for line in after] == list(range(160, 2 * frames + 1, 160))
    assert "restarted_episodes" not in after[-1]


def test_a_run_of_the_first_release_opens_and_is_left_alone(tmp_path):
    run = shutil.copytree(FIXTURES / "run_0.1.0", tmp_path / "run")
    settings = {"envs": 4, "width": 4, "batch_size": 2, "log_every": 500, "eval_episodes": 1}
    assert eddict.train(frames=2000, out=run, **settings).frames == 2000
    with pytest.raises(eddict.UsageError, match="saved without its state"):
        eddict.train(frames=4000, out=run, **settings)
    assert weights(run) == weights(FIXTURES / "run_0.1.0")
