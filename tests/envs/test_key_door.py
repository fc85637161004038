import jax
import numpy as np
import pytest

import eddict
from eddict.envs.jax.key_door import TILES, KeyDoor, KeyDoorState, read_place, read_room

LEFT, DOWN, RIGHT, UP = 1, 2, 3, 4
WORLD = KeyDoor(goal=True)
step = jax.jit(WORLD.step)


def push(tile, side, action, key=False):
    """Walks for two tiles or to the episode's end, from beside the first such tile."""
    place = np.argwhere(tile == TILES)[:1] + 0.5 + side
    state = start = KeyDoorState(place, np.array([key]), np.zeros(1, int), np.zeros(1, int))
    for t in range(10):
        state, reward, terminated, _ = step(jax.random.key(t), state, np.array([action]))
        if terminated:
            break
    return state, np.linalg.norm(state.place - start.place) > 1, reward.item(), terminated.item()


def test_only_the_key_opens_the_door():
    assert push("K", (1, 0), LEFT)[0].key
    assert [push("D", (1, 0), LEFT, key)[1] for key in (False, True)] == [False, True]


def test_a_ledge_is_one_way():
    assert (push("v", (0, 1), DOWN)[1], push("v", (0, -1), UP)[1]) == (True, False)


def test_a_pit_ends_the_episode_and_only_the_goal_pays():
    assert push("x", (1, 0), LEFT)[2:] == (0, True)
    assert push("G", (1, 0), LEFT)[2:] == (1, True)
    state, _, reward, _ = push("c", (1, 0), LEFT)
    assert (state.score, reward) == (1, 0)


def test_an_observation_tells_the_place_and_the_room():
    env = eddict.make_env("key_door")
    env.reset(seed=0)
    for _ in range(35):
        obs, *_, info = env.step(DOWN)
    assert obs in env.observation_space
    assert read_room(obs) == info["cells"][0] >> 16 == 4
    assert read_place(obs) == pytest.approx(info["position"] + 6, abs=1e-4)
    assert env.render().shape == (320, 320, 3)
