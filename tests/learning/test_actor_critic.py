"""Real-valued actions, from the choice of the learner to an agent that goes where it is told."""

from contextlib import closing
from functools import partial

import jax
import numpy as np
import pytest
from compiling import optimised
from toys import Puck

import eddict
from eddict import methods
from eddict.envs.catalog import specify
from eddict.learning.update import initialise, update
from eddict.store.folder import RunFolder
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("_no_report")
PUCK = {"env": "toys:Puck", "position": "achieved_goal", "episode_steps": 100}
SMALL = {"envs": 16, "width": 32, "batch_size": 32, "replay_ratio": 48, "eval_every": 0}


def train(out, **settings):
    return eddict.train(**PUCK, **SMALL, **settings, eval_episodes=2, out=out, quiet=True)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with optimised():
        train(out := tmp_path_factory.mktemp("puck"), frames="50k")
    return out


@pytest.fixture(scope="module")
def puck():
    return specify(PUCK)


def last_seen(policy, env, obs, steps=80):
    for _ in range(steps):
        obs = env.step(policy(obs))[0]
    return obs["achieved_goal"]


def test_the_map_is_the_place_and_options_steer_in_it(run):
    summary = RunFolder(run).read_summary()
    assert min(summary["position_r2"]) > 0.98
    assert summary["steering"] > 0.5


@pytest.mark.parametrize(
    "goal_of",
    [lambda g: g, lambda g: {"achieved_goal": g}, lambda g: {"desired_goal": g.tolist()}],
    ids=["bare", "achieved", "desired"],
)
def test_it_reaches_the_environments_own_goals(run, goal_of):
    agent, env = eddict.load(run), Puck()
    for seed in range(4):
        obs = env.reset(seed=seed)[0]
        end = last_seen(agent.reacher(goal_of(obs["desired_goal"])), env, obs)
        assert np.linalg.norm(end - obs["desired_goal"]) < 0.7


@pytest.mark.parametrize(
    ("goal", "message"),
    [({"achieved": [1, 2]}, "the nearest is 'achieved_goal'"), ([1, 2, 3], "must have shape")],
)
def test_a_wrong_goal_is_named(run, goal, message):
    with pytest.raises(eddict.UsageError, match=message):
        eddict.load(run).reacher(goal)


def ends_of_opposite_skills(agent):
    env, (skill,) = Puck(), agent.sample_skills(1, seed=0)
    return [last_seen(agent.skill(z), env, env.reset(seed=0)[0]) for z in (skill, -skill)]


def test_opposite_skills_go_far_in_opposite_ways(run):
    there, back = ends_of_opposite_skills(eddict.load(run))
    assert there @ back < -(8**2)  # random actions stray by about 1.5


@pytest.mark.slow
@pytest.mark.usefixtures("_optimised", "_no_evaluation")
def test_metra_learns_such_skills_too(tmp_path):
    there, back = ends_of_opposite_skills(train(tmp_path, method="metra", frames="60k"))
    assert there @ back < -(8**2)


@pytest.mark.parametrize(
    ("given", "learner"),
    [
        ({}, "actor_critic"),
        ({"learner": "q_lambda"}, "q_lambda"),
        ({"action_entropy": 0.1}, "q_lambda"),
        ({"preset": "paper"}, "q_lambda"),
        ({"env": "u_maze"}, "q_lambda"),
    ],
)
def test_the_usual_learner(given, learner):
    config = configure({"env": "Pendulum-v1", **given})
    assert config.run.learner == learner
    assert config.env.spaces.action_size == (learner == "actor_critic")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"env": "u_maze"}, "needs real-valued actions"),
        ({"env": "Pendulum-v1", "action_gap": 0.5}, "a setting of the learner q_lambda"),
    ],
)
def test_what_it_cannot_do_is_refused(given, message):
    with pytest.raises(eddict.UsageError, match=message):
        configure({"learner": "actor_critic", **given})


@pytest.mark.parametrize("method", [m for m in methods.METHODS if methods.find(m)[1].learns])
def test_every_methods_update_is_well_formed(method, puck):
    config = configure({**PUCK, "method": method, "width": 8}, spec=puck)
    parts, unroll = (config.policy.network, config.update), config.policy.layout()
    state = jax.eval_shape(partial(initialise, *parts), jax.random.key(0), unroll)
    assert jax.eval_shape(partial(update, *parts), state, unroll)[0] == state


@pytest.mark.slow
@pytest.mark.parametrize("method", ["scout", "curiosity_inverse", "task_eddict", "random_held"])
def test_each_way_of_using_actions_trains_and_acts_within_the_bounds(method):
    tiny = {"envs": 2, "batch_size": 2, "width": 8, "workers": 1, "replay_ratio": 2}
    brief = {"warm_up": 2} if method == "scout" else {}
    with closing(Trainer(configure({**PUCK, **tiny, **brief, "method": method}), 64)) as trainer:
        losses = [m["loss"] for _ in range(4) for m in trainer.round() if "loss" in m]
        agent = trainer.agent()
    assert len(losses) == 6 * agent.policy.network.method.learns
    env = Puck()  # which checks each action
    assert last_seen(agent.explorer(seed=0), env, env.reset(seed=0)[0], steps=25).any()


@pytest.mark.usefixtures("_no_evaluation")
def test_the_method_sees_only_its_code_inputs(tmp_path):
    agent = train(tmp_path, frames=2000, code_inputs="achieved_goal[1],-1")
    obs = Puck().reset(seed=0)[0]
    moved = [
        (key, i)
        for key, values in obs.items()
        for i, change in enumerate(np.eye(len(values)))
        if np.any(agent.encode(obs | {key: values + change}) != agent.encode(obs))
    ]
    assert moved == [("achieved_goal", 1), ("observation", 8)]
