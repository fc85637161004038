import jax
import numpy as np
import pytest
from by_hand import unroll_of
from gymnasium import spaces
from stopping import TINY
from walks import Strict

import eddict
from eddict.envs.actions import obey_mask, read_action_space
from eddict.envs.spec import Spaces
from eddict.learning.learners.q_lambda import QLambda
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.learning.update import UpdateSettings, initialise, objective
from eddict.methods.rnd import Rnd


@pytest.mark.usefixtures("_no_report")
def test_training_evaluation_and_users_policies_obey_a_strict_environment(tmp_path):
    settings = TINY | {"frames": 400, "position": "place", "action_entropy": 0.1}
    agent = eddict.train(Strict, out=tmp_path, **settings)
    env = eddict.make_env(Strict)
    for policy in (agent.explorer(epsilon=0.5), agent.option([1, 0]), agent.reacher([3, 3])):
        obs, info = env.reset(seed=0)
        for _ in range(30):
            obs, _, _, truncated, info = env.step(policy(obs, info))
        assert truncated
    (skills := eddict.SkillActions(env, agent)).reset(seed=0)
    assert skills.step([1, 0])[4].keys() == {"place", "option_steps"}


def test_random_actions_stay_uniform_over_those_allowed():
    rng, allowed = np.random.default_rng(0), np.tile([True, False, True, False], (4000, 1))
    counts = np.bincount(obey_mask(rng.integers(4, size=4000), allowed, rng), minlength=4)
    np.testing.assert_allclose(counts / 4000, [0.5, 0, 0.5, 0], atol=0.03)


def test_a_mask_may_be_in_the_observation_or_be_one_for_each_dimension():
    single = read_action_space(spaces.Discrete(3, start=5))
    assert single.allowed({"action_mask": [0, 1, 0]}, {}).tolist() == [False, True, False]
    several = read_action_space(spaces.MultiDiscrete([2, 3]))
    allowed = several.allowed(None, {"action_mask": (np.array([0, 1]), np.array([1, 0, 1]))})
    assert [several.decode(i).tolist() for i in np.flatnonzero(allowed)] == [[1, 0], [1, 2]]
    with pytest.raises(eddict.UsageError, match="must have 3 entries, not 2"):
        single.allowed(None, {"action_mask": [1, 1]})


def test_targets_ignore_the_values_of_forbidden_actions():
    shapes = Spaces((2,), "float32", 2)
    network = Network(NetworkSettings(width=8), Rnd(), QLambda(dueling=False), shapes)
    settings, unroll = UpdateSettings(), unroll_of([[(4, 4), (1, 2), (0, 7)]])
    weights = initialise(network, settings, jax.random.key(0), unroll).weights
    masked = unroll._replace(allowed=np.tile([True, False], (1, 3, 1)))

    def td_loss(unroll):
        losses, _ = network.apply(weights, settings, None, unroll, method=objective, mutable=True)
        return losses[1]["td_loss"]

    before = td_loss(masked)
    last = weights["params"]["q_head"][f"Dense_{network.settings.head_depth}"]
    last["bias"] += np.array([0, 100])
    assert td_loss(masked) == pytest.approx(before)
    assert td_loss(unroll) > 100
