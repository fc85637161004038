import itertools
import json
import re
import subprocess
import sys

import pytest

from eddict.cli import main
from eddict.training.check import check
from eddict.training.configure import configure


@pytest.mark.parametrize(
    ("command", "mentions"),
    [
        ("train --env montezumas_revenge", "'montezuma_revenge'"),
        ("train --env combat", "two players"),
        ("train --method edict", "'eddict'"),
        ("train --lerning-rate 0.1", "'--learning-rate'"),
        ("train --preset papr", "'paper'"),
        ("train --discount 1.5", "at most 1"),
        ("train --learning-rate -1e-3", "at least"),
        ("train --frames 0", "at least 1"),
        ("train --frames=-5M", "at least"),
        ("train --obs ram", "'state'"),
        ("train --torso impala", "'mlp'"),
        ("train --method random --code-dim 4", "of eddict and eddict_delta and scout and metra"),
        (
            "train --env pong --frames 100B --replay-size 1B --memory 16GB",
            "nearest that fits",
        ),
        ("train --memory 100MB", "needs at least"),
        ("train --config missing.toml", "missing.toml"),
        ("train seaquest", "unexpected argument"),
        ("eval nowhere", "does not exist"),
        ("trian", "'train'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(
    command, mentions, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    out, err = capsys.readouterr()
    assert mentions in err
    assert not out
    assert not list(tmp_path.iterdir())


def test_results_go_to_standard_output_and_progress_to_standard_error(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    command = "train --method random --frames 10k --no-distractor --eval_episodes 2 --json"
    folders = []
    for _ in range(2):
        assert main(command.split()) == 0
        out, err = capsys.readouterr()
        assert "frames/s" in err
        assert "a still distractor" in err
        assert "\x1b" not in err
        folders.append(json.loads(out)["run"])
    assert folders == ["runs/u_maze-random-seed0", "runs/u_maze-random-seed0-2"]


def test_training_ends_with_a_few_figures_and_the_verdict_and_json_has_them_all(maze_run, capsys):
    command = ["train", "--seed", "1", "--out", str(maze_run)]  # finished, so nothing is written
    assert main(command) == 0
    figures, verdict = capsys.readouterr().out.split("\n\n")
    names = ["run", "report", "train_frames", "episodic_coverage", "code_error", "position_r2"]
    assert [line.split()[0] for line in figures.splitlines()] == names
    assert verdict.startswith("Training worked")
    assert main([*command, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert results.items() >= json.loads((maze_run / "summary.json").read_text()).items()
    assert results["verdict"]["outcome"] == "worked"


@pytest.mark.usefixtures("_optimised")
def test_eval_repeats_the_final_evaluation(maze_run, capsys):
    assert main(["eval", str(maze_run), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    summary = json.loads((maze_run / "summary.json").read_text())
    assert figures["episodes"] == 20
    assert figures == {name: summary[name] for name in figures}


def test_help_names_every_kind_of_setting(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["train", "--help-all"])
    text = capsys.readouterr().out
    assert all(flag in text for flag in ("--frames", "--no-distractor", "--code-dim", "--hold"))


def test_listing_and_workers_load_no_jax():
    script = (
        "import sys, eddict.envs.workers.process, eddict.cli; eddict.cli.main(['list']);"
        "sys.exit('jax' in sys.modules)"
    )
    listing = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"montezuma_revenge*" in listing
    assert b"eddict_delta" in listing


def test_training_loads_no_pytorch_and_leaves_it_importable():
    script = "import sys, eddict.training.train; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_check_gives_the_stacked_input_and_the_replays_real_size():
    findings = check(configure({"env": "ms_pacman", "replay_size": 1000, "torso": "light"}))
    findings = dict(itertools.islice(findings, 6))  # the rest would train
    assert findings["network input"] == "uint8 (4, 84, 84), light"
    assert 3.5 < float(findings["replay"].split()[0]) < 5  # MB


def test_check_reports_and_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["check", "FrozenLake-v1", "--env-kwargs", '{"map_name": "8x8"}']) == 0
    findings = dict(re.split(r"  +", line) for line in capsys.readouterr().out.splitlines())
    assert "obs as 64 one-hot numbers" in findings["read as"]
    assert (findings["deterministic"], findings["refused"]) == ("yes", "nothing")
    assert "for 500,000 frames" in findings["expected time"]
    assert not list(tmp_path.iterdir())


def test_help_shows_the_usual_settings_and_help_all_the_rest(capsys):
    def flags(flag):
        with pytest.raises(SystemExit):
            main(["train", flag])
        return set(re.findall(r"^  (--[a-z-]+)", capsys.readouterr().out, re.MULTILINE))

    usual, every = flags("--help"), flags("--help-all")
    assert {"--env", "--method", "--frames", "--help-all"} < usual < every
    assert len(usual) <= 18
    assert {"--slowness", "--action-gap", "--replay-size"} < every
    assert "--adam-epsilon" not in every
