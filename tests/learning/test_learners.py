"""What every learner must do. A new entry in `LEARNERS` is covered without a change here."""

import functools

import jax
import numpy as np
import pytest

from eddict.acting.policy import Policy, PolicyInput
from eddict.envs.spec import Spaces
from eddict.learning.learners import LEARNERS
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.learning.unroll import Feedback, Unroll
from eddict.learning.update import UpdateSettings, initialise, objective, update
from eddict.methods.eddict import Eddict
from eddict.methods.task import Task

pytestmark = pytest.mark.parametrize("name", LEARNERS)
LISTED = Spaces((2,), "float32", 3)
REAL = Spaces((2,), "float32", 3, action_vectors=((-1,), (0,), (1,)))
SETTINGS = UpdateSettings(learning_rate=1e-2)


def network_of(name, method):
    spaces = REAL if LEARNERS[name].real_actions else LISTED
    return Network(NetworkSettings(width=32), method, LEARNERS[name](), spaces)


def force(actions):
    """From -1 to 1."""
    return actions[..., 0] if actions.dtype.kind == "f" else actions - 1.0


def delayed_choice(spaces, rng, n=64):
    """Episodes of two steps. The second pays the first's force, times a sign that was shown."""
    actions, sign = spaces.random_actions(rng, n, 2), rng.choice([-1.0, 1.0], n)
    frames = np.zeros((n, 3, 2), np.float32)
    frames[:, 0, 0], frames[:, 1, 1] = sign, sign * force(actions[:, 0])
    feedback = Feedback(frames[:, :2, 1], np.tile([False, True], (n, 1)))
    return Unroll(frames, actions, np.ones((n, 2), bool), np.ones((n, 2, 2), np.float32), feedback)


@pytest.mark.parametrize("target_period", [1, 5])
def test_it_learns_to_act_for_a_later_reward_from_random_play(name, target_period):
    network, rng = network_of(name, Task()), np.random.default_rng(0)
    settings = UpdateSettings(learning_rate=1e-2, target_period=target_period)
    state = initialise(network, settings, jax.random.key(0), delayed_choice(network.spaces, rng))
    step = jax.jit(functools.partial(update, network, settings))
    for _ in range(150):
        state, _ = step(state, delayed_choice(network.spaces, rng))
    starts, given = np.float32([[[1, 0]], [[-1, 0]]]), PolicyInput(np.zeros((2, 0)), True, 0)
    actions = Policy(network, 2).decide(state.weights, None, starts, given).actions
    np.testing.assert_allclose(force(actions), [1, -1], atol=0.4)  # chance is 0


def test_its_loss_never_trains_the_methods_networks(name):
    network = network_of(name, Eddict())
    unroll = delayed_choice(network.spaces, np.random.default_rng(0))
    weights = initialise(network, SETTINGS, jax.random.key(0), unroll).weights

    def own_loss(net):
        features = net.embed(unroll.frames)
        lesson = net.method.learn(
            net.heads, unroll._replace(frames=features.frames), features.method
        )
        return objective(net, SETTINGS, None, unroll)[0] - lesson.loss

    apply = functools.partial(
        network.apply, method=own_loss, mutable="stats", rngs=jax.random.key(1)
    )
    gradients = jax.jit(jax.grad(lambda w: apply(w)[0]))(weights)["params"]
    sizes = {k: max(abs(x).max() for x in jax.tree.leaves(g)) for k, g in gradients.items()}
    assert sizes.pop("torso") == sizes.pop("heads_predictor") == pytest.approx(0, abs=1e-6)
    assert min(sizes.values()) > 1e-6


def test_its_actions_fit_the_spaces_whatever_the_noise(name):
    network, rng = network_of(name, Task()), np.random.default_rng(0)
    unroll, policy = delayed_choice(network.spaces, rng), Policy(network, 2)
    weights = initialise(network, SETTINGS, jax.random.key(0), unroll).weights
    noise = jax.tree.map(lambda x: x[:, 0], policy.sample(rng, np.ones(64))[0])
    given = PolicyInput(np.zeros((64, 0)), True, 0, noise=noise)
    actions = policy.decide(weights, None, 100 * unroll.frames[:, :1], given).actions
    assert (actions.shape, actions.dtype) == (unroll.actions[:, 0].shape, unroll.actions.dtype)
    assert abs(force(actions)).max() <= 1
