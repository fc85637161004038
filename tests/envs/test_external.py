import json
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from toys import Line, Sampler

import eddict
from eddict.cli import main
from eddict.store.folder import RunFolder

pytestmark = pytest.mark.usefixtures("_no_report")

TINY = {"frames": 400, "envs": 4, "batch_size": 4, "width": 8, "eval_episodes": 1, "quiet": True}
CAMERA = spaces.Box(0, 1, (3, 20, 20))
MIXED = spaces.Dict(camera=CAMERA, n=spaces.Discrete(3), mission=spaces.Text(9))
THRUST = spaces.Box(np.float32([-1, 0]), np.float32([1, 5]))


@pytest.mark.parametrize(
    "env",
    [
        "Blackjack-v1",
        lambda: Sampler(MIXED, THRUST),
        lambda: Sampler(CAMERA, spaces.MultiDiscrete([2, 3])),
        lambda: Sampler(spaces.Box(0, 10, (7, 7, 3), np.uint8), spaces.MultiBinary(2)),
    ],
)
def test_it_trains_reloads_encodes_and_acts(env, tmp_path):
    agent = eddict.train(env, out=tmp_path, episode_steps=30, **TINY)
    env = eddict.make_env(env)
    obs = env.reset(seed=0)[0]
    assert agent.encode([obs, obs, obs]).shape == (3, 2)
    for policy in (agent.explorer(seed=0), agent.reacher(obs)):
        assert env.action_space.contains(policy(obs))


@pytest.mark.usefixtures("_optimised")
def test_the_defaults_learn_whatever_the_units(tmp_path):
    agent = eddict.train(Line, position="x", frames="60k", out=tmp_path, quiet=True)
    summary = RunFolder(tmp_path).read_summary()
    assert summary["position_r2"][0] > 0.95
    assert summary["episodic_coverage"] > 60  # a random walk sees about 19
    assert summary["return"] == 200
    assert agent.env.env == "<callable: Line>"


def test_an_id_registered_here_reaches_the_workers_with_its_arguments(tmp_path):
    class Local(Line):
        def __init__(self, pay):
            super().__init__()
            self.pay = pay

        def step(self, action):
            obs, _, *rest = super().step(action)
            return obs, self.pay, *rest

    gymnasium.register("Pong-v9", Local, max_episode_steps=7)
    eddict.train("Pong-v9", env_kwargs={"pay": 3}, method="random", out=tmp_path, **TINY)
    assert RunFolder(tmp_path).read_summary()["return"] == 21


def test_a_saved_run_imports_code_only_when_it_is_named_again(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_worlds.py").write_text("from toys import Line as make")
    named = ["--env", "my_worlds:make", "--position", "toys:left_or_right"]
    assert main(["train", "--method=random", "--frames=1", "--out=run", *named]) == 0
    del sys.modules["my_worlds"]

    eddict.load("run")
    assert main(["eval", "run"]) == main(["train", "--config", "run/config.toml"]) == 2
    assert "Name it again, with --env" in capsys.readouterr().err
    assert "my_worlds" not in sys.modules
    assert main(["eval", "run", "--json", *named]) == 0
    assert json.loads(capsys.readouterr().out)["lifetime_coverage"] == 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("nan", "toys:Line, at step 37 of an episode: obs holds NaN"),
        ("shape", r"at step 37 .* must have shape \(2,\), not \(3,\)"),
        ("raise", r"(?s)Traceback.*toys\.py.*in observe.*KeyError: 'raise'"),
    ],
)
def test_a_fault_stops_the_run_names_itself_and_keeps_the_agent(fault, message, tmp_path):
    with pytest.raises(eddict.UsageError, match=message) as caught:
        eddict.train("toys:Line", env_kwargs={"fault": fault}, out=tmp_path, **TINY)
    assert "worker.py" not in str(caught.value)
    assert eddict.load(tmp_path).frames == 80


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"env": "CartPol-v1"}, "the nearest is 'CartPole-v1'"),
        ({"env": "toys:Lime"}, "the nearest is 'Line'"),
        ({"env": "no_such_module:make"}, "no module 'no_such_module'"),
        ({"env": "toys:Line", "env_kwargs": {"size": 3}}, "unexpected keyword argument 'size'"),
        ({"env": "toys:Line", "env_kwargs": "size=3"}, "must be JSON"),
        ({"env": "toys:Line", "position": "y"}, "There is only: obs, x"),
        ({"env": "toys:Line", "sticky_actions": 0.1}, "does not apply"),
        ({"env": dict}, "must give one gymnasium.Env"),
        ({"env": Line()}, "pass a function"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(eddict.UsageError, match=message):
        eddict.train(out=tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())
