from contextlib import closing

import numpy as np
import pytest

import eddict
from eddict.training.configure import configure
from eddict.training.trainer import Trainer


def untrained(method):
    with closing(Trainer(configure({"method": method, "width": 8, "envs": 1}), 1)) as trainer:
        return trainer.agent()


def actions_of(policy, steps=45):
    observations = np.random.default_rng(0).uniform(-1, 1, (steps, 4))
    return [policy(obs) for obs in observations]


@pytest.mark.parametrize("method", ["eddict", "metra", "diayn", "rvic"])
def test_a_sampled_skill_can_be_played_alone_or_as_an_action(method):
    agent = untrained(method)
    skills = agent.sample_skills(16, seed=0)
    assert np.array_equal(skills, agent.sample_skills(16, seed=0))
    if skills.ndim == 1:
        assert len(set(skills.tolist())) == 16
    else:
        np.testing.assert_allclose(np.linalg.norm(skills, axis=1), 1, rtol=1e-6)
    policy = agent.skill(skills[0])
    first = actions_of(policy)
    policy.reset()
    assert first == actions_of(policy) != actions_of(agent.skill(skills[1]))

    env, plain = eddict.SkillActions(eddict.make_env("u_maze"), agent), eddict.make_env("u_maze")
    obs, _ = env.reset(seed=0)[0], plain.reset(seed=0)
    policy.reset()
    for _ in range(20):
        obs = plain.step(policy(obs))[0]
    assert env.action_space.contains(skills[0])
    np.testing.assert_allclose(env.step(skills[0])[0], obs, atol=1e-6)

    for wrong in (99, 0.5, [np.nan, 1], "left"):
        with pytest.raises(eddict.UsageError, match="a skill must be"):
            agent.skill(wrong)


def test_a_method_without_skills_says_so():
    with pytest.raises(eddict.UsageError, match="random has no skills"):
        untrained("random").sample_skills(3)
