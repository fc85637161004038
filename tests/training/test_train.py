import json
import shutil
from contextlib import closing
from dataclasses import dataclass

import jax
import pytest
from stopping import interrupt, weights

import eddict
from eddict.methods.task import Task
from eddict.store.folder import RunFolder
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

TINY = {"frames": 1000, "envs": 4, "batch_size": 2, "eval_episodes": 1, "quiet": True}


def test_eddict_maps_the_maze_and_ignores_the_distractor(maze_run):
    summary = RunFolder(maze_run).read_summary()
    assert summary["code_error"] < 0.15
    assert min(summary["position_r2"]) > 0.95
    assert max(summary["distractor_r2"]) < 0.02


@pytest.mark.usefixtures("_no_report", "_optimised")
def test_eddict_beats_the_published_demo(tmp_path):
    eddict.train("distractor", frames="400k", seed=1, eval_every=0, out=tmp_path, quiet=True)
    assert RunFolder(tmp_path).read_summary()["code_error"] < 0.21


@pytest.mark.usefixtures("_no_report", "_optimised")
def test_the_papers_algorithm_learns(tmp_path):
    small = {"width": 64, "learning_rate": 2e-3, "replay_size": 4000, "eval_every": 0}
    eddict.train("distractor", preset="paper", frames="1M", out=tmp_path, quiet=True, **small)
    summary = RunFolder(tmp_path).read_summary()
    assert summary["code_error"] < 0.35
    assert min(summary["position_r2"]) > 0.9


def test_the_run_folder(maze_run):
    folder = RunFolder(maze_run)
    lines, summary = list(folder.read_metrics()), folder.read_summary()
    frames = [line["frames"] for line in lines]
    assert frames == sorted(set(frames))
    assert frames[-1] == summary["train_frames"] == eddict.load(maze_run).frames
    assert [line["episodes"] for line in lines if "episodes" in line] == [4, 4, 4, 20]
    assert b"train_code_error" in next(folder.tensorboard.iterdir()).read_bytes()
    assert folder.report.read_text().count('<figure class="chart">') == 5


@pytest.mark.usefixtures("_no_report", "_optimised")
def test_its_config_repeats_a_run_bit_for_bit_whatever_is_evaluated(tmp_path):
    first = eddict.train(frames="100k", eval_every="20k", out=tmp_path / "first", quiet=True)
    assert any("evaluated_at" in line for line in first.metrics)
    eddict.train(
        config=first.folder / "config.toml", eval_every=0, out=tmp_path / "again", quiet=True
    )
    assert weights(tmp_path / "again") == weights(first.folder)


def test_an_interrupted_run_keeps_an_agent_that_can_plan(tmp_path):
    interrupt(0, out=tmp_path, **TINY)  # on the very frame of a periodic checkpoint
    agent = eddict.load(tmp_path)
    assert agent.frames == 4 * 20
    assert agent.reacher([0, 0, 0, 0])([0, 0, 0, 0]) in range(9)


def test_minutes_end_a_run(tmp_path):
    eddict.train(method="random", minutes=0.005, out=tmp_path, quiet=True)
    summary = RunFolder(tmp_path).read_summary()
    assert summary["train_seconds"] >= 0.3
    assert summary["code_error"] is None


@pytest.mark.usefixtures("_brief_steering")
@pytest.mark.parametrize(
    "settings", [{"obs": "ram", "code_dim": 4}, {"precision": "bfloat16", "replay_on": "device"}]
)
def test_atari_end_to_end(settings, tmp_path):
    agent = eddict.train("ms_pacman", out=tmp_path, width=8, replay_size=50, **TINY, **settings)
    env = eddict.make_env("ms_pacman", obs=agent.env.obs)
    obs = env.reset(seed=0)[0]
    assert env.action_space.contains(agent.option(0 * agent.encode(obs))(obs))
    assert RunFolder(tmp_path).read_summary()["episodic_coverage"] > 1
    with pytest.raises(eddict.UsageError, match="unscaled bytes"):
        agent.encode(obs / 255)


def test_a_damaged_or_newer_agent_is_refused(maze_run, tmp_path):
    copy = shutil.copytree(maze_run / "agent", tmp_path / "agent")
    (copy / "weights.safetensors").write_bytes(weights(maze_run)[:-100])
    with pytest.raises(eddict.UsageError, match="cannot load"):
        eddict.load(copy)
    (copy / "agent.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(eddict.UsageError, match="needs a newer eddict"):
        eddict.load(copy)


def test_a_built_in_update_is_compiled_once_and_a_users_for_each_run(caplog):
    @dataclass(frozen=True)
    class Mine(Task):
        def learn(self, heads, unroll, features):
            return super().learn(heads, unroll, features)._replace(metrics={"mine": outside})

    def first_update(method):
        config = configure({"method": method, "envs": 2, "batch_size": 2, "width": 4})
        with closing(Trainer(config, 4)) as trainer:
            trainer.round()
            return trainer.round()[0]

    for outside in (1.0, 2.0):
        assert first_update(Mine)["mine"] == outside
    first_update("task")
    with jax.log_compiles():
        first_update("task")
    assert not [line for line in caplog.messages if "XLA compilation" in line]
