"""Reach a goal behind a wall, with no reward: out of the U, round it and underneath."""

import numpy as np

import eddict

agent = eddict.train("u_maze")
goal = np.array([0.0, -0.8, 0.0, 0.0])  # x, y, and the distractor, which does not matter

env, policy = eddict.make_env("u_maze"), agent.reacher(goal)
obs, _ = env.reset(seed=0)
for _ in range(400):
    obs, *_ = env.step(policy(obs))
print(f"ended {np.linalg.norm(obs[:2] - goal[:2]):.2f} from the goal")
