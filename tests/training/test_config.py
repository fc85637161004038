from dataclasses import replace

import pytest

import eddict
from eddict import UsageError, methods
from eddict.envs import catalog
from eddict.training.config_files import read_toml
from eddict.training.configure import configure


def test_the_paper_preset_has_the_published_settings():
    values = configure({"env": "hero", "preset": "paper"}).values()
    published = {
        **{"torso": "impala", "shared_torso": True, "width": 512, "envs": 100, "batch_size": 64},
        **{"option_steps": 20, "weight_period": 100, "code_dim": 2, "replay_size": 10**6},
        **{"learning_rate": 2e-4, "adam_epsilon": 1e-2, "trace_decay": 0.7, "discount": 0.99},
        **{"target_period": 100, "offsets": "ball", "relative_goal": False, "dense_reward": False},
        **{"slowness": 0, "option_discount_rate": 0, "weight_decay": 0, "averaging": 1},
    }
    assert {name: values[name] for name in published} == published


def test_no_game_has_settings_of_its_own():
    hero, pong = (configure({"env": game}).values() for game in ("hero", "pong"))
    assert hero | {"env": "pong"} == pong


def test_minutes_lift_the_default_budget_but_not_a_given_one():
    assert configure({"minutes": 1}).run.frames == 0
    assert configure({"minutes": 1, "frames": "2k"}).run.frames == 2000


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "run.toml"
    path.write_text('Env = "Four_Rooms"\r\nframes = 5e6\r\nbatch-size = "1k"\r\n', "utf-8-sig")
    clean = configure({"env": "four_rooms", "frames": 5_000_000, "batch_size": 1000})
    assert configure(read_toml(path)).values() == clean.values()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sede = 1", "the nearest is 'seed'"),
        ("seed = ", "line 1|end of document"),
        ("[learner]\nseed = 1", "no sections"),
        ("seed = 1\nSeed = 2", "two values"),
    ],
)
def test_a_bad_file_is_refused(text, message, tmp_path):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        configure(read_toml(tmp_path / "run.toml"))


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize(
    "env",
    [{"env": "u_maze"}, {"env": "pong"}, {"env": "pong", "obs": "ram"}, {"env": "toys:NoisyField"}],
    ids=str,
)
def test_compared_methods_share_their_networks_replay_and_explorer(env, preset):
    ours = configure({**env, "preset": preset})

    def shared(config):
        # The papers of the novelty methods normalise, and only offsets can follow an explorer.
        network = replace(config.network, normalise=True)
        actor = replace(config.actor, explore=None)
        return network, actor, replace(config.update, reward_scale=1), config.learner.risk_penalty

    for name in methods.METHODS.keys() - {"scout", "task", "task_ez", "task_eddict"}:
        rival = configure({**env, "preset": preset, "method": name}, spec=ours.env)
        if name in ("rnd", "ngu"):  # their student may need more of the past, but never gets less
            assert rival.update.replay_size >= ours.update.replay_size
            rival = replace(
                rival, update=replace(rival.update, replay_size=ours.update.replay_size)
            )
        assert shared(rival) == shared(ours), name
        assert rival.explorer == ours.explorer or not rival.method.offset_dim


def test_an_environments_name_is_resolved_once(monkeypatch, tmp_path):
    calls, resolve = [], catalog.resolve
    monkeypatch.setattr(catalog, "resolve", lambda *args: calls.append(args) or resolve(*args))
    eddict.train("U-Maze", method="random", frames=1, eval_episodes=1, out=tmp_path, quiet=True)
    assert len(calls) == 1
