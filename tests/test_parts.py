"""What other code takes from an agent: its encoder, its reward, and policies for many copies."""

from contextlib import closing

import gymnasium
import jax
import numpy as np
import pytest
from toys import Puck

import eddict
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

STATES = np.random.default_rng(0).uniform(-1, 1, (2, 6, 4)).astype(np.float32)
ACTIONS = np.arange(6)


def barely_trained(method, env="u_maze"):
    tiny = {"envs": 2, "batch_size": 2, "width": 8, "workers": 1}
    with closing(Trainer(configure({"env": env, "method": method, **tiny}), 8)) as trainer:
        trainer.round()
        trainer.round()
        return trainer.agent()


@pytest.mark.parametrize(
    "name", ["maze", "pretrained/ant", "pretrained/seaquest", "pretrained/scout/hero"]
)
def test_the_encoder_is_encode_under_jit_vmap_and_grad(name, maze_agent):
    agent = maze_agent if name == "maze" else eddict.load(name)
    (size,) = agent.interface.observations.shape
    obs = np.random.default_rng(0).integers(2, size=(3, size)).astype(np.float32)
    np.testing.assert_allclose(jax.jit(jax.vmap(agent.encoder))(obs), agent.encode(obs), atol=1e-4)
    slopes, step = jax.jacobian(agent.encoder)(obs[0]), 0.01 if name == "maze" else 1
    steepest = np.eye(size, dtype=np.float32)[abs(slopes[0]).argmax()]
    change = agent.encode(obs[0] + step * steepest) - agent.encode(obs[0])
    assert slopes[0] @ steepest == pytest.approx(change[0] / step, rel=0.1)


def test_encode_under_jit_names_the_encoder(maze_agent):
    with pytest.raises(eddict.UsageError, match=r"agent\.encoder"):
        jax.jit(maze_agent.encode)(STATES[0])


def test_eddict_pays_the_distance_moved_or_the_progress_along_a_skill(maze_agent):
    before, after = STATES
    moves = maze_agent.encode(after) - maze_agent.encode(before)
    distances = np.linalg.norm(moves, axis=1)
    assert maze_agent.intrinsic_reward(before, ACTIONS, after) == pytest.approx(distances, abs=1e-5)
    arrivals = maze_agent.intrinsic_reward(before, ACTIONS, after, skill=moves)
    assert arrivals == pytest.approx(distances, abs=1e-5)
    away = maze_agent.intrinsic_reward(before[0], 0, after[0], skill=-moves[0])
    assert away == pytest.approx(-distances[0], abs=1e-5)


def test_metra_pays_the_move_along_its_skill():
    agent, (before, after) = barely_trained("metra"), STATES
    expected = (agent.encode(after) - agent.encode(before))[:, 1]
    assert agent.intrinsic_reward(before, ACTIONS, after, [0, 3]) == pytest.approx(
        expected, abs=1e-5
    )


def test_diayns_rewards_are_log_probabilities_of_its_skills():
    agent, (before, after) = barely_trained("diayn"), STATES[:, :1].repeat(50, axis=1)
    rewards = agent.intrinsic_reward(before, np.zeros(50, int), after, np.arange(50))
    assert np.exp(rewards).mean() == pytest.approx(1, abs=1e-4)
    with pytest.raises(eddict.UsageError, match="give one of sample_skills"):
        agent.intrinsic_reward(before[0], 0, after[0])


@pytest.mark.parametrize("method", ["rnd", "curiosity_inverse"])
def test_a_steps_novelty_does_not_depend_on_its_batch(method):
    agent, (before, after) = barely_trained(method), STATES
    rewards = agent.intrinsic_reward(before, ACTIONS, after)
    assert rewards.min() > 0
    assert rewards.std() > 0
    assert agent.intrinsic_reward(before[2], 2, after[2]) == pytest.approx(rewards[2], rel=1e-4)


@pytest.mark.parametrize(
    ("action", "skill", "message"),
    [(0, None, "batch shapes"), (ACTIONS + 4, None, "from 0 to 8"), (ACTIONS, [1], "skill must")],
)
def test_a_wrong_step_is_named(maze_agent, action, skill, message):
    with pytest.raises(eddict.UsageError, match=message):
        maze_agent.intrinsic_reward(STATES[0], action, STATES[1], skill)


@pytest.mark.parametrize("kind", ["explorer", "skill", "reacher"])
def test_a_vector_policy_acts_as_its_policies_would_alone(maze_agent, kind):
    arguments = {"explorer": range(3), "skill": STATES[0, :3, :2], "reacher": STATES[0, :3]}[kind]
    alone, together = ([*map(getattr(maze_agent, kind), arguments)] for _ in range(2))
    policy, rng = eddict.VectorPolicy(together), np.random.default_rng(0)
    for obs in rng.uniform(-1, 1, (60, 3, 4)):
        masks = rng.random((3, 9)) < 0.7
        expected = [p(o, {"action_mask": m}) for p, o, m in zip(alone, obs, masks, strict=True)]
        assert policy(obs, {"action_mask": masks}).tolist() == expected
        policy.reset(ends := rng.random(3) < 0.04)
        for i in np.flatnonzero(ends):
            alone[i].reset()


def test_a_vector_policy_refuses_one_policy_many_times(maze_agent):
    with pytest.raises(eddict.UsageError, match="a separate policy"):
        eddict.VectorPolicy([maze_agent.explorer()] * 2)


def test_the_wrappers_add_the_code_and_a_bonus_of_the_given_size(maze_agent):
    paid = gymnasium.wrappers.TransformReward(eddict.make_env("u_maze"), lambda _: 2)
    env = eddict.CodeObservation(eddict.IntrinsicBonus(paid, maze_agent, scale=0.5), maze_agent)
    env.reset(seed=0)
    steps = [env.step(action) for action in (1, 3)]
    obs, reward, *_, info = steps[0]
    assert env.observation_space.contains(obs)
    np.testing.assert_array_equal(obs[4:], maze_agent.encode(obs[:4]))
    assert (reward, info["extrinsic_reward"], info["intrinsic_reward"]) == (2.5, 2, 0.5)
    assert steps[1][1] < 1.8  # the way back costs what the way out earned


def test_the_parts_take_a_dict_and_real_actions():
    agent = barely_trained("eddict", "toys:Puck")
    env = eddict.CodeObservation(eddict.IntrinsicBonus(Puck(), agent), agent)
    env.reset(seed=0)
    obs = env.step(np.float32([1, 6]))[0]
    assert env.observation_space.contains(obs)
    np.testing.assert_allclose(agent.encoder(obs), obs["code"], rtol=1e-4, atol=1e-5)
    envs = gymnasium.vector.SyncVectorEnv([Puck] * 2)
    actions = eddict.VectorPolicy(map(agent.explorer, (0, 1)))(envs.reset(seed=0)[0])
    assert envs.action_space.contains(actions)


def test_the_plot_has_the_map_and_the_path(maze_agent):
    figure = maze_agent.plot(STATES[0])
    known, path, *_ = figure.axes[0].lines
    assert len(known.get_xydata()) == len(maze_agent.graph.nodes)
    np.testing.assert_allclose(path.get_xydata(), maze_agent.encode(STATES[0]))
    assert figure._repr_png_().startswith(b"\x89PNG")
