import numpy as np
import pytest

from eddict.envs.catalog import specify
from eddict.reporting.recording import record


def test_each_option_has_one_goal_within_reach_and_ends_nearer_to_it(maze_agent):
    spec, player = specify({"env": "u_maze"}), maze_agent.explorer(0, "uniform")
    moments = record(maze_agent, spec, player, steps=100, seed=0)
    codes, goals = (
        np.reshape([getattr(m, k) for m in moments], (5, 20, 2)) for k in ("code", "goal")
    )
    assert np.ptp(goals, axis=1) == pytest.approx(0)
    gaps = np.linalg.norm(goals - codes, axis=-1)
    assert gaps[:, 0].max() <= 1
    assert gaps[:, -1].mean() < gaps[:, 0].mean() / 2
