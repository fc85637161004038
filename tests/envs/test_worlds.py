import jax
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import eddict
from eddict.envs.jax.worlds import MOVES, WORLDS, WorldState

STAY, RIGHT, UP, DOWN_RIGHT = 0, 3, 4, 7


def walk(name, *legs):
    env = eddict.make_env(name)
    env.reset(seed=0)
    return [env.step(action)[0] for action, steps in legs for _ in range(steps)][-1][:2]


@pytest.mark.parametrize("name", WORLDS)
def test_no_move_ends_in_a_wall_or_outside(name):
    world, rng = WORLDS[name], np.random.default_rng(0)
    states, step = world.scatter(rng, 2000)[0], jax.jit(world.move)
    for key in jax.random.split(jax.random.key(0), 50):
        states = np.asarray(step(key, states, rng.integers(9, size=2000)))
        assert not world.in_wall(states[:, 0], states[:, 1]).any()
        assert np.abs(states).max() <= 1


def test_the_demo_world_has_the_published_dynamics():
    states, key = np.zeros((20_000, 4), np.float32), jax.random.key(0)
    actions = np.arange(20_000) % 9
    moved = np.asarray(WORLDS["distractor"].move(key, states, actions))
    radii = np.linalg.norm([moved[:, :2] - 0.1 * MOVES[actions], moved[:, 2:]], axis=-1)
    np.testing.assert_allclose(radii.max(1), [0.2, 0.1], rtol=0.01)
    np.testing.assert_allclose(np.mean(radii**2, 1), [0.2**2 / 2, 0.1**2 / 2], rtol=0.02)
    still = WORLDS["distractor"].move(key, states, 0 * actions)
    np.testing.assert_array_equal(still[:, 2:], moved[:, 2:])


def test_the_u_holds_the_agent_except_at_the_top():
    np.testing.assert_allclose(walk("u_maze", (RIGHT, 60)), [0.45, 0], atol=0.06)
    np.testing.assert_allclose(walk("u_maze", (UP, 60)), [0, 1], atol=0.06)


def test_a_diagonal_move_slides_along_a_wall():
    corner = walk("u_maze", (RIGHT, 30), (DOWN_RIGHT, 50))
    np.testing.assert_allclose(corner, [0.45, -0.45], atol=0.02)


def test_rooms_are_joined_only_by_doors():
    assert walk("four_rooms", (RIGHT, 100))[0] < -0.04
    assert walk("four_rooms", (UP, 15), (RIGHT, 100))[0] > 0.9


def test_a_maze_is_a_gymnasium_environment_with_a_time_limit():
    env = eddict.make_env("four_rooms", distractor=False)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    steps = [env.step(STAY) for _ in range(1000)]
    assert [truncated for *_, truncated, _ in steps] == [False] * 999 + [True]
    assert not steps[-1][0][2:].any()


def test_coverage_cells_form_a_twenty_by_twenty_grid():
    world = WORLDS["distractor"]
    states = np.concatenate([world.scatter(np.random.default_rng(0), 20_000)[0], np.ones((1, 4))])
    assert set(world.ground_truth(WorldState(states, None)).cells.ravel()) == set(range(400))
