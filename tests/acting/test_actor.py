import dataclasses
from contextlib import closing

import jax
import numpy as np
import pytest
from policies import policy_for
from scripted import clock_spec

from eddict.acting.actor import Actor
from eddict.acting.options import Exploration
from eddict.acting.policy import PolicyInput
from eddict.acting.random_actions import RandomActions, epsilon_ladder
from eddict.envs.catalog import specify
from eddict.envs.spec import Spaces
from eddict.methods.eddict import Eddict
from eddict.methods.random import Random
from eddict.methods.random_held import RandomHeld
from eddict.methods.task import Task


def collect(spec, method, rounds, envs=3, steps=5, workers=2, seed=0):
    policy, seed = policy_for(spec, method, steps), np.random.SeedSequence(seed)
    with closing(Actor(spec, policy, Exploration(np.ones(envs)), seed, workers)) as actor:
        return [actor.collect({}).unroll for _ in range(rounds)]


@pytest.mark.parametrize("stack", [1, 4])
def test_no_unroll_or_stack_mixes_episodes_and_no_step_is_lost(stack):
    lengths, steps = [7, 5, 1, 12, 10], []
    for unroll in collect(clock_spec(lengths, stack), Random(), rounds=9):
        (episode, t), n = unroll.frames[2].T, unroll.valid[2].sum()
        assert (episode == episode[0]).all()
        expected = t[stack - 1] + np.arange(1 - stack, 6).clip(max=n)
        np.testing.assert_array_equal(t, expected.clip(min=0))
        reward, terminated = (x[2] for x in unroll.feedback)
        assert reward.sum() == n
        steps += zip(episode[:n], t[stack : stack + n], terminated[:n], strict=True)
    assert steps == [
        (episode, t, t == length and episode % 2 == 0)
        for episode, length in enumerate(lengths)
        for t in range(1, length + 1)
    ]


def test_a_world_keeps_its_final_state_and_then_restarts():
    first, second, third = collect(specify({"env": "u_maze"}), Random(), rounds=3, steps=600)
    np.testing.assert_array_equal(second.frames[:, 0], first.frames[:, -1])
    assert second.valid.sum(1).tolist() == [400] * 3
    assert (second.frames[:, 400:] == second.frames[:, -1:]).all()
    assert not third.frames[:, 0, :2].any()


def test_experience_depends_on_the_seed_and_not_on_the_workers():
    spec = specify({"env": "seaquest", "obs": "ram", "sticky_actions": 0.25})
    one, two, other = (
        collect(spec, Random(), rounds=2, steps=30, workers=workers, seed=seed)[-1].frames
        for workers, seed in [(1, 0), (2, 0), (2, 1)]
    )
    np.testing.assert_array_equal(one, two)
    assert len({row.tobytes() for row in [*one, *other]}) == 6


def test_the_ladder_of_epsilons():
    np.testing.assert_allclose(epsilon_ladder(0.4, 8, 3), [0.4, 0.0161909, 0.00065536], rtol=1e-5)


def test_each_environment_takes_random_actions_at_its_own_rate():
    random = RandomActions(
        Eddict(), Spaces((1,), "uint8", 4), np.array([0, 0.3, 1]), np.random.default_rng(0)
    )
    is_random, _ = random.draw(5000, np.ones(3, bool))
    np.testing.assert_allclose(is_random.mean(1), [0, 0.3, 1], atol=0.02)


def test_an_action_is_held_across_unrolls_but_not_across_episodes():
    random = RandomActions(
        RandomHeld(), Spaces((1,), "uint8", 10**6), np.zeros(2), np.random.default_rng(0)
    )
    actions = np.hstack(
        [random.draw(7, np.array([False, restart]))[1] for restart in (False, True)]
    )
    changes = [np.flatnonzero(np.diff(row)) + 1 for row in actions]
    assert [c.tolist() for c in changes] == [[5, 10], [5, 7, 12]]


def test_a_maze_task_pays_once_and_ends_the_episode():
    spec = specify({"env": "u_maze"})
    near = dataclasses.replace(spec, jax_env=dataclasses.replace(spec.jax_env, goal=(0.15, 0)))
    unroll = collect(near, Random(), rounds=1, envs=20, steps=300)[0]
    reward, terminated = unroll.feedback
    arrived = ~unroll.valid[:, -1]
    assert arrived.any()
    np.testing.assert_array_equal(reward[arrived], unroll.last[arrived])
    np.testing.assert_array_equal(reward, terminated)


def test_a_soft_policy_samples_the_softmax_of_q():
    spec, n = specify({"env": "u_maze"}), 20_000
    policy = policy_for(spec, Task(), action_entropy=0.1)
    frames = np.full((n, 1, 4), 0.5, np.float32)

    def q_values(net):
        return net.learner.q_values(net, net.embed(frames[:1]).learner[0, 0], np.zeros(0))

    q, weights = policy.network.init_with_output(jax.random.key(0), method=q_values)
    noise = policy.sample(np.random.default_rng(0), np.zeros(n))[0][:, 0]
    given = PolicyInput(np.zeros((n, 0)), True, 0, noise=noise)
    counts = np.bincount(policy.decide(weights, None, frames, given).actions, minlength=9)
    np.testing.assert_allclose(counts / n, jax.nn.softmax(q / 0.1), atol=0.01)
