"""True positions in environments that we did not write, scaled so that a cell has side 1."""

import numpy as np


def minigrid(env, obs, info):
    return env.unwrapped.agent_pos


def frozen_lake(env, obs, info):
    return divmod(obs, 8)


def mountain_car(env, obs, info):
    """Position and velocity, each in 20 cells."""
    space = env.observation_space
    return 20 * (obs - space.low) / (space.high - space.low)


def pendulum(env, obs, info):
    """Angle and angular velocity, each in 20 cells."""
    return 10 * np.arctan2(obs[1], obs[0]) / np.pi, 10 * obs[2] / 8.001
