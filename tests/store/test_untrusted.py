"""A folder from someone else is read through the same limits as flags, and imports nothing."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from walks import QUICK

import eddict
from eddict.cli import main

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["config.toml", "copy.toml"])
@pytest.mark.parametrize("version", ["run_0.1.0", "run_0.3.0"])
def test_a_config_that_eddict_wrote_imports_nothing_wherever_it_lies(
    name, version, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    lines = next((FIXTURES / version).rglob("config.toml")).read_text().splitlines()
    others = (line for line in lines if not line.startswith("env = "))
    Path(name).write_text("\n".join(['env = "extra:make"', *others]))
    Path("extra.py").write_text("open('ran', 'w').close()")
    assert main(["train", "--config", name]) == main(["check", "--config", name]) == 2
    assert "Name it again, with --env" in capsys.readouterr().err
    assert not Path("ran").exists()


@pytest.mark.usefixtures("_no_report")
def test_naming_the_code_again_is_enough_and_a_config_by_hand_needs_nothing(tmp_path):
    (tmp_path / "config.toml").write_text('env = "walks:Walk"')
    eddict.train(config=tmp_path / "config.toml", out=tmp_path / "run", **QUICK)
    again = [f"--config={tmp_path}/run/config.toml", f"--out={tmp_path}/run", "--env=walks:Walk"]
    assert main(["train", *again]) == 0


@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        (None, {"option_steps": 10**7}, "option_steps must be at most 1000"),
        (None, {"seed": "x"}, "seed must be a count"),
        (None, {"seed": -1}, "seed must be at least 0"),
        (None, {"explore": 3}, "unknown explore"),
        (None, {"method": 3}, "cannot load"),
        ("network", {"width": 4096}, "weights do not fit the width"),
        ("spaces", {"frame_shape": [10**9]}, "spaces exceed"),
        ("spaces", {"num_actions": 3}, "disagree"),
    ],
)
def test_an_agents_description_obeys_trainings_limits(section, change, message, tmp_path):
    file = shutil.copytree(FIXTURES / "agent_format_1", tmp_path / "agent") / "agent.json"
    description = json.loads(file.read_bytes())
    (description[section] if section else description).update(change)
    file.write_text(json.dumps(description))
    with pytest.raises(eddict.UsageError, match=message):
        eddict.load(file.parent)


@pytest.mark.parametrize("change", [{"log": 3}, {"checksums": []}, {"environment": {"a": 1}}])
def test_a_manifest_of_the_wrong_shape_is_named(change, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 1} | change))
    with pytest.raises(eddict.UsageError, match=r"run\.json is damaged"):
        eddict.train(out=tmp_path)


def test_an_agents_calls_obey_them_too(capsys):
    agent = eddict.load(FIXTURES / "agent_format_1")
    for epsilon in (5, -1, float("nan")):
        with pytest.raises(eddict.UsageError, match="epsilon must be"):
            agent.explorer(epsilon=epsilon)
    assert main(["eval", str(FIXTURES / "agent_format_1"), "--episodes", "1e10"]) == 2
    assert "episodes must be at most 100000" in capsys.readouterr().err


@pytest.mark.usefixtures("_no_report")
def test_evaluate_repeats_the_final_evaluation_and_eval_prints_its_protocol(tmp_path, capsys):
    agent = eddict.train(
        "walks:Walk", position="place", out=tmp_path, **QUICK | {"eval_episodes": 4}
    )
    figures = agent.evaluate(env="walks:Walk").figures()
    assert figures["episodes"] == 4
    assert figures.items() <= json.loads((tmp_path / "summary.json").read_bytes()).items()
    capsys.readouterr()
    assert main(["eval", str(tmp_path), "--env=walks:Walk", "--episode-steps=9"]) == 0
    assert "episodes of at most 9 steps" in capsys.readouterr().err
    assert eddict.load(FIXTURES / "run_0.1.0").eval_episodes == 1
