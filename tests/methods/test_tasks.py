from contextlib import closing

import numpy as np
import pytest
from by_hand import unroll_of

import eddict
from eddict.learning.unroll import Feedback
from eddict.methods.task import Task
from eddict.methods.task_ez import TaskEz
from eddict.store.folder import RunFolder
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("_no_report")


@pytest.mark.parametrize(("clip", "rewards"), [(False, [100, -0.5]), (True, [1, -0.5])])
def test_the_reward_is_the_environments(clip, rewards):
    unroll = unroll_of(feedback=Feedback(np.array([[100, -0.5]]), np.array([[False, True]])))
    lesson = Task(clip).learn({}, unroll, np.zeros((1, 3, 1)))
    assert (lesson.reward.tolist(), lesson.continuation.tolist()) == ([rewards], [[1, 0]])


def test_holds_follow_a_zeta_distribution():
    rng = np.random.default_rng(0)
    holds = TaskEz().hold_steps(rng, (2_000_000,))
    assert np.mean(holds == 1) == pytest.approx(0.60796, abs=0.002)
    assert holds.mean() == pytest.approx(5.9505, abs=0.2)
    assert (TaskEz(longest_hold=1).hold_steps(rng, (100,)) == 1).all()


@pytest.mark.usefixtures("_optimised")
def test_a_soft_policy_learns_to_balance_a_pole_too(tmp_path):
    """The greedy one is in test_learning.py."""
    settings = {"frames": "80k", "eval_every": 0, "action_entropy": 0.05, "quiet": True}
    eddict.train("jax_toys:Pole", method="task", out=tmp_path, **settings)
    assert RunFolder(tmp_path).read_summary()["return"] > 100  # random actions score about 22


def test_the_task_learns_from_every_option_and_the_guide_from_its_own():
    config = configure(
        {
            "method": "task_eddict",
            "guide_share": 0.25,
            "batch_size": 8,
            "envs": 64,
            "replay_ratio": 2,
        }
    )
    with closing(Trainer(config, capacity=1000)) as trainer:
        updates = [update for _ in range(11) for update in trainer.round()]
    guides = sum("guide_code_error" in update for update in updates)
    assert sum("td_loss" in update for update in updates) == 10 * 64 * 2 / 8
    assert guides == pytest.approx(10 * 16 * 2 / 8, rel=0.25)


@pytest.mark.usefixtures("_optimised", "_no_evaluation")
def test_a_saved_explorer_finds_the_reward_and_is_not_trained(maze_run, tmp_path):
    settings = {"guide_agent": maze_run, "guide_share": 1, "frames": "200k", "eval_every": 0}
    eddict.train(method="task_eddict", out=tmp_path, quiet=True, **settings)
    last = list(RunFolder(tmp_path).read_metrics())[-1]
    assert last["train_reward"] > 0  # the goal is behind the wall
    assert "train_guide_loss" not in last


def test_a_saved_explorer_must_fit_the_environment(maze_run):
    with pytest.raises(eddict.UsageError, match="has the spaces of u_maze"):
        eddict.train("CartPole-v1", method="task_eddict", guide_agent=maze_run)
