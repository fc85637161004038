import gymnasium
import numpy as np
import pytest

import eddict


@pytest.mark.parametrize(("discrete", "action"), [(False, [1, 0]), (True, 1)])
def test_one_action_is_one_option_cut_at_the_end_of_the_episode(maze_agent, discrete, action):
    maze = gymnasium.wrappers.TimeLimit(eddict.make_env("u_maze"), 27)
    paid = gymnasium.wrappers.TransformReward(maze, lambda _: 2)
    env = eddict.SkillActions(paid, maze_agent, discrete)
    start = env.reset(seed=0)[0]
    obs, reward, _, truncated, info = env.step(action)
    moved = maze_agent.encode(obs) - maze_agent.encode(start)
    assert np.linalg.norm(moved - [1, 0]) < 0.4
    assert (reward, truncated, info["option_steps"]) == (40, False, 20)
    assert env.step(env.action_space.sample())[1:4] == (14, False, True)
