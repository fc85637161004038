import jax
import numpy as np
import pytest

from eddict.envs.spec import Spaces
from eddict.learning.learners.q_lambda import QLambda
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.learning.unroll import Feedback, Unroll
from eddict.learning.update import UpdateSettings, initialise, objective, update
from eddict.methods.task import Task

SPACES = Spaces((2,), "float32", 3)


def one_step_then_padding(terminated=False):
    frames = np.array([[[0, 1], [2, 3], [2, 3], [2, 3]]], np.float32)
    valid = np.array([[True, False, False]])
    feedback = Feedback(np.array([[1.0, 50, 50]]), valid & terminated)
    return Unroll(
        frames, np.ones((1, 3), int), valid, np.full((1, 3, 2), 0.5), feedback, np.zeros(1, bool)
    )


def start(method, settings, unroll, **learner):
    network = Network(NetworkSettings(width=8), method, QLambda(**learner), SPACES)
    return network, initialise(network, settings, jax.random.key(0), unroll)


@pytest.mark.parametrize("terminated", [False, True])
def test_a_cut_bootstraps_from_the_target_networks_view_of_the_final_observation(terminated):
    settings, unroll = UpdateSettings(), one_step_then_padding(terminated)
    network, state = start(Task(), settings, unroll, discount=0.9)
    target = jax.tree.map(lambda x: x + 0.1, state.weights)

    def q(weights):
        net = network.bind(weights)
        return net.learner.q_values(net, net.embed(unroll.frames).learner, unroll.frames[..., :0])[
            0
        ]

    expected = 1 if terminated else 1 + 0.9 * q(target)[1].max()
    loss, _ = network.apply(state.weights, settings, target, unroll, method=objective)
    np.testing.assert_allclose(loss, (expected - q(state.weights)[0, 1]) ** 2, rtol=1e-4)


def test_the_target_network_is_copied_once_a_period():
    settings, unroll = UpdateSettings(target_period=3), one_step_then_padding()
    network, state = start(Task(), settings, unroll)
    step, in_step = jax.jit(update, static_argnums=(0, 1)), []
    for _ in range(6):
        state, _ = step(network, settings, state, unroll)
        in_step.append(jax.tree.all(jax.tree.map(np.array_equal, state.weights, state.target)))
    assert in_step == [False, False, True] * 2


def test_a_wider_action_gap_takes_a_share_of_the_actions_regret_off_its_target():
    settings, unroll = UpdateSettings(), one_step_then_padding(terminated=True)
    network, state = start(Task(), settings, unroll, action_gap=0.75)
    net = network.bind(state.weights)
    q = net.learner.q_values(net, net.embed(unroll.frames).learner, unroll.frames[..., :0])[0, 0]
    unroll = unroll._replace(actions=np.full((1, 3), q.argmin()))
    loss, _ = network.apply(state.weights, settings, None, unroll, method=objective)
    np.testing.assert_allclose(loss, (1 - 0.75 * (q.max() - q.min()) - q.min()) ** 2, rtol=1e-4)
