"""A name, a time limit and a render mode mean what they do in Gymnasium."""

import functools
import json

import gymnasium
import numpy as np
import pytest
import walks
from gymnasium import spaces
from toys import Sampler
from walks import Walk

import eddict
from eddict.envs.catalog import override, resolve, specify
from eddict.envs.external.builder import time_limit
from eddict.envs.observations import read_observation_space


def episode_steps(env):
    env.reset(seed=0)
    return next(t for t in range(1, 5000) if any(env.step(0)[2:4]))


def test_a_users_class_wins_over_an_id_of_the_same_name(monkeypatch):
    monkeypatch.setattr(walks, "LunarLander", Walk, raising=False)  # Box2D need not be installed
    assert isinstance(eddict.make_env("walks:LunarLander").unwrapped, Walk)
    assert isinstance(eddict.make_env("walks:Pendulum").unwrapped, walks.Pendulum)
    assert eddict.make_env("walks:Pendulum-v1").spec.id == "Pendulum-v1"


@pytest.mark.parametrize("env", ["MountainCar-v0", lambda: gymnasium.make("MountainCar-v0")])
@pytest.mark.parametrize(("given", "steps"), [(0, 200), (50, 50), (1000, 1000)])
def test_episode_steps_replaces_the_environments_limit(env, given, steps):
    assert episode_steps(eddict.make_env(env, episode_steps=given)) == steps


def test_an_environment_that_declares_a_longer_limit_keeps_it():
    class Long(Walk):
        max_steps = 2500

    assert time_limit(eddict.make_env(Walk)) == 1000
    assert time_limit(eddict.make_env(Long)) == 2500
    assert time_limit(eddict.make_env(lambda: gymnasium.make("ALE/Pong-v5"))) == 108_000 / 4


def test_a_factory_in_a_worker_finds_an_id_that_was_registered_here():
    gymnasium.register("OnlyHere-v0", Walk, max_episode_steps=7)
    assert "at most 7 steps" in specify({"env": lambda: gymnasium.make("OnlyHere-v0")}).protocol


@pytest.mark.parametrize(
    ("name", "sticky"),
    [("ALE/Pong", 0.25), ("ale_py:ALE/Pong-v5", 0.25), ("PongNoFrameskip-v4", 0), ("Pong", 0.1)],
)
def test_an_atari_id_brings_its_sticky_actions_over_a_saved_runs(name, sticky):
    family, settings = resolve(override({"env": "pong", "sticky_actions": 0.1}, {"env": name}))
    assert (family, settings.env, settings.sticky_actions) == ("atari", "pong", sticky)
    assert resolve({"env": name, "sticky_actions": 0.5})[1].sticky_actions == 0.5


def test_an_id_with_a_random_frame_skip_says_what_differs(caplog):
    assert resolve({"env": "Tennis-v0"})[1].sticky_actions == 0.25
    assert "2 to 4 frames" in caplog.text


def test_a_games_mode_and_difficulty_are_gymnasiums_and_survive_a_new_seed():
    def screens(env):
        env.reset(seed=0), env.reset(seed=1)
        return env.unwrapped.ale.cloneState()

    chosen = {"mode": 4, "difficulty": 1}
    state = screens(eddict.make_env("breakout", obs="ram", env_kwargs=chosen))
    assert (state.getCurrentMode(), state.getDifficulty()) == (4, 1)
    for wrong, message in (({"mode": 3}, "has no mode 3"), ({"frameskip": 1}, "not frameskip")):
        with pytest.raises(eddict.UsageError, match=message):
            eddict.make_env("breakout", env_kwargs=wrong)


def test_an_environment_is_made_with_the_render_mode():
    env = specify({"env": "walks:Painted"}).make_rendering_env()
    assert env.render().shape == (8, 8, 3)


SHARED = Walk()


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (lambda env=SHARED: env, "the same environment object"),
        (lambda env=SHARED: gymnasium.wrappers.TimeLimit(env, 9), "the same environment object"),
        (walks.OldReset, "old Gym API.*shimmy"),
        (walks.OldStep, "old Gym API.*shimmy"),
        (functools.partial(Walk, reward=None), "the reward must be one finite number, not None"),
        (functools.partial(Walk, reward=np.nan), "the reward must be one finite number, not nan"),
    ],
)
def test_what_would_train_wrongly_is_refused_before_anything_is_written(env, message, tmp_path):
    with pytest.raises(eddict.UsageError, match=message):
        eddict.train(env, out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("_no_report")
def test_small_seeds_and_a_reward_in_an_array_are_fine(tmp_path):
    eddict.train(lambda: walks.SmallSeeds(reward=np.array([2.0])), out=tmp_path, **walks.QUICK)
    assert json.loads((tmp_path / "summary.json").read_bytes())["return"] == 60


@pytest.mark.parametrize(("side", "high"), [(19, 255), (101, 10)])
def test_no_value_of_a_grid_of_categories_is_changed(side, high):
    space = spaces.Box(0, high, (side, side, 3), np.uint8, seed=0)
    observations, grid = read_observation_space(space), space.sample()
    frame = observations.convert_one(grid).reshape(observations.shape)
    assert np.array_equal(frame[:side, :side], grid)
    assert frame.sum() == grid.sum()


def test_a_saved_agent_keeps_the_size_that_its_images_were_turned_into():
    values = {"env": lambda: Sampler(spaces.Box(0, 255, (19, 19, 3), np.uint8))}
    saved = specify(values).interface
    object.__setattr__(saved.observations.entries[0], "image_size", (18, 18, 3))
    assert specify(values, saved=saved).spaces.frame_shape == (18, 18, 3)


def test_a_name_is_suggested_only_when_it_is_near():
    with pytest.raises(eddict.UsageError, match=r"unknown setting 'dataset'\. See"):
        eddict.train(dataset="x")
