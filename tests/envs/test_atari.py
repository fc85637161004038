import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import eddict
from eddict.envs.atari.positions import POSITION_BYTES
from eddict.envs.catalog import specify


@pytest.mark.parametrize(
    ("name", "sticky"),
    [("ms_pacman", 0), ("MsPacman", 0), ("ALE/MsPacman-v5", 0.25), ("MsPacmanNoFrameskip-v4", 0)],
)
def test_spellings_of_a_game(name, sticky):
    spec = specify({"env": name})
    assert (spec.settings.env, spec.settings.sticky_actions) == ("ms_pacman", sticky)
    assert f"sticky actions {sticky}" in spec.protocol


def test_a_hundred_steps_are_four_hundred_frames():
    env = eddict.make_env("seaquest", obs="ram")
    env.reset(seed=0)
    start = env.ale.getEpisodeFrameNumber()
    for _ in range(100):
        obs = env.step(0)[0]
    assert 1 <= start <= 30
    assert env.ale.getEpisodeFrameNumber() - start == 400
    np.testing.assert_array_equal(obs, env.ale.getRAM())


def test_it_is_a_gymnasium_environment():
    check_env(eddict.make_env("pong", obs="ram", sticky_actions=0.25), skip_render_check=True)


def test_pixels_are_a_stack_of_the_last_four_frames():
    env = eddict.make_env("pong")
    before = env.reset(seed=0)[0]
    assert (before.shape, before.dtype) == ((4, 84, 84), np.uint8)
    assert (before == before[0]).all()
    for _ in range(30):
        after = env.step(2)[0]
        np.testing.assert_array_equal(after[:3], before[1:])
        before = after
    assert (after[3] != after[2]).any()


def test_an_episode_is_all_lives_and_coverage_sees_every_frame():
    env = eddict.make_env("montezuma_revenge", obs="ram")
    env.reset(seed=0)
    right = 3
    assert len(set(env.step(right)[4]["cells"])) > 1
    lives = {env.ale.lives()}
    while not env.step(right)[2]:
        lives.add(env.ale.lives())
    assert len(lives) >= 6


def test_the_frame_that_ends_a_game_adds_no_position():
    env, terminated = eddict.make_env("seaquest", obs="ram"), False
    env.reset(seed=0)
    env.action_space.seed(0)
    while not terminated:
        ram, _, terminated, _, info = env.step(env.action_space.sample())
    assert ram[97] == 0  # y, which is 13 at the surface
    assert info["position"][1] >= 13


@pytest.mark.parametrize("game", POSITION_BYTES)
def test_the_position_bytes_follow_the_joystick(game):
    def path(seed):
        env.reset(seed=0)
        actions = np.random.default_rng(seed).integers(env.action_space.n, size=60).repeat(5)
        return np.array([env.step(action)[4]["position"] for action in actions])

    env = eddict.make_env(game, obs="ram")
    assert (path(0) != path(1)).any(axis=0).all()


def test_bad_requests_are_refused():
    with pytest.raises(eddict.UsageError, match="outside 0 to 5"):
        eddict.make_env("pong").unwrapped.step(-1)
    with pytest.raises(eddict.UsageError, match="'obs'"):
        eddict.make_env("pong", ob="ram")
