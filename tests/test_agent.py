import jax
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


def cells_visited(policy, seed):
    env = eddict.make_env("u_maze")
    obs, cells = env.reset(seed=seed)[0], set()
    policy.reset()
    for _ in range(1000):
        obs, *_, info = env.step(policy(obs))
        cells.add(info["cells"].item())
    return cells


def test_the_default_explorer_goes_farther_than_uniform_offsets(maze_agent):
    uniform, default = (
        np.mean([len(cells_visited(maze_agent.explorer(seed, explore), seed)) for seed in range(4)])
        for explore in ("uniform", None)
    )
    assert default > 1.5 * uniform


def test_an_explorer_follows_its_seed(maze_agent):
    first, again, other = (cells_visited(maze_agent.explorer(seed), 0) for seed in (0, 0, 1))
    assert first == again != other


def test_the_reacher_gets_round_the_wall_and_stays(maze_agent):
    env, goal = eddict.make_env("u_maze"), np.array([0.8, -0.3, 0.5, -0.5])
    policy, obs, gaps = maze_agent.reacher(goal), env.reset(seed=0)[0], []
    for _ in range(400):
        obs = env.step(policy(obs))[0]
        gaps.append(np.linalg.norm(obs[:2] - goal[:2]))
    assert max(gaps[300:]) < 0.15


def test_encode_does_not_compile_for_each_new_size(maze_agent, caplog):
    maze_agent.encode(np.zeros((2, 4)))
    with jax.log_compiles():
        shapes = [maze_agent.encode(np.zeros((n, 4))).shape for n in (3, 77, 5000)]
    assert shapes == [(3, 2), (77, 2), (5000, 2)]
    assert not caplog.records
