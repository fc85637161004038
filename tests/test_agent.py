import numpy as np
import pytest

import eddict


def test_a_code_does_not_depend_on_its_batch(maze_agent):
    states = np.random.default_rng(0).uniform(-1, 1, (3, 400, 4))
    codes = maze_agent.encode(states)
    assert codes.shape == (3, 400, 2)
    np.testing.assert_allclose(maze_agent.encode(list(states[2, 399])), codes[2, 399], atol=1e-5)
    assert maze_agent.encode(states[0, :0]).shape == (0, 2)


@pytest.mark.parametrize(
    ("obs", "message"),
    [
        ([0, 0, 0], r"shape \(4,\), not \(3,\)"),
        ([0, np.nan, 0, 0], "NaN"),
        (list("abcd"), "numbers"),
    ],
)
def test_a_bad_observation_is_refused(maze_agent, obs, message):
    with pytest.raises(eddict.UsageError, match=message):
        maze_agent.encode(obs)


@pytest.mark.parametrize("offset", [(0.7, 0), (-0.5, 0.5), (0, -0.7)])
def test_an_option_moves_the_code_by_its_offset(maze_agent, offset):
    env = eddict.make_env("u_maze")
    option = maze_agent.option(offset)
    for seed in range(2):
        first = obs = env.reset(seed=seed)[0]
        while not option.done:
            obs = env.step(option(obs))[0]
        moved = maze_agent.encode(obs) - maze_agent.encode(first)
        assert np.linalg.norm(moved - offset) < 0.3
        option.reset()


def test_an_offset_of_the_wrong_size_is_refused(maze_agent):
    with pytest.raises(eddict.UsageError, match="2 finite numbers"):
        maze_agent.option([1, 0, 0])
