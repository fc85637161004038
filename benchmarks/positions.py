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


def along_x(env, obs, info):
    return env.unwrapped.data.qpos[0]


def point_mass(env, obs, info):
    """dm_control's arena is 0.6 m wide: 20 cells."""
    return env.unwrapped.physics.named.data.geom_xpos["pointmass", :2] / 0.03


def finger_tip(env, obs, info):
    """dm_control's arm reaches over 0.48 m: 20 cells."""
    return env.unwrapped.physics.named.data.geom_xpos["finger", :2] / 0.024


def gripper(env, obs, info):
    """Cells of 5 cm, which is also how near a goal counts as reached."""
    return obs["achieved_goal"] / 0.05


def brax_finger_tip(env, obs, info):
    """Its arm, of two links, reaches over 0.42 m: 20 cells."""
    first, second = np.arctan2(obs[2:4], obs[0:2]).cumsum()
    return np.array([np.cos([first, second]), np.sin([first, second])]) @ [0.1, 0.11] / 0.021


def acrobot_tip(env, obs, info):
    """Its two links reach over 4 m: 20 cells."""
    angles = np.arctan2(obs[[1, 3]], obs[[0, 2]]).cumsum()
    return np.array([np.sin(angles).sum(), np.cos(angles).sum()]) / 0.2
