import jax
import jax.numpy as jnp
import numpy as np
import pytest
from by_hand import constant, identity, unroll_of

from eddict.envs.spec import Spaces
from eddict.learning.learners.q_lambda import QLambda
from eddict.learning.method import Step
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings
from eddict.learning.update import UpdateSettings, initialise, update
from eddict.methods.apt import Apt, contrastive_loss, neighbour_distances
from eddict.methods.curiosity_inverse import CuriosityInverse
from eddict.methods.curiosity_random import CuriosityRandom
from eddict.methods.ngu import Ngu, episodic_bonus
from eddict.methods.parts.novelty import ReturnScaler, running_returns
from eddict.methods.rnd import Rnd

UNSCALED = {"scaler": identity}


def test_rnd_pays_the_mean_squared_error_on_the_next_frame():
    heads = {"student": identity, "teacher": constant(0, 0), **UNSCALED}
    lesson = Rnd(standardise=False).learn(heads, unroll_of([[(4, 4), (1, 2), (0, 70)]]), None)
    assert lesson.reward.tolist() == [[2.5, 12.5]]  # inputs are clipped at 5
    assert lesson.loss == 7.5
    assert lesson.continuation.all()


def test_standardised_rewards():
    lesson = Rnd().lesson(unroll_of(), jnp.array([[3e-6, 7e-6]]), loss=0)
    np.testing.assert_allclose(lesson.reward, [[-0.1, 0.1]], rtol=1e-4)


def test_the_teacher_is_spared_even_by_weight_decay():
    network = Network(NetworkSettings(width=8), Rnd(), QLambda(), Spaces((2,), "float32", 2))
    settings, unroll = UpdateSettings(weight_decay=1), unroll_of([[(4, 4), (1, 2), (0, 7)]])
    before = jax.jit(initialise, static_argnums=(0, 1))(
        network, settings, jax.random.key(0), unroll
    )
    after = jax.jit(update, static_argnums=(0, 1))(network, settings, before, unroll)[0]

    def unchanged(collection, head):
        pair = (state.weights[collection][head] for state in (before, after))
        return jax.tree.all(jax.tree.map(np.array_equal, *pair))

    assert unchanged("stats", "heads_teacher")
    assert not unchanged("params", "heads_student")


def test_the_return_normaliser_runs_along_time():
    np.testing.assert_allclose(running_returns(np.ones((1, 3)), 0), [[1, 1.99, 2.9701]], rtol=1e-6)
    rewards, valid = np.random.default_rng(0).exponential(size=(5, 20)), np.ones((5, 20), bool)

    def scaled(rewards):
        return ReturnScaler().init_with_output(jax.random.key(0), rewards, valid)[0]

    np.testing.assert_allclose(scaled(rewards[::-1])[::-1], scaled(rewards), rtol=1e-4)
    np.testing.assert_allclose(scaled(1000 * rewards), scaled(rewards), rtol=1e-3)
    assert not np.allclose(scaled(rewards[:, ::-1])[:, ::-1], scaled(rewards), rtol=1e-2)


@pytest.mark.parametrize(
    ("method", "inverse_loss"),
    [(CuriosityRandom(standardise=False), 0), (CuriosityInverse(standardise=False), np.log(2))],
)
def test_curiosity_pays_the_forward_error_which_never_shapes_the_features(method, inverse_loss):
    def learn(scale):
        heads = {"phi": lambda x: scale * x, "forward": constant(0, 0), "inverse": constant(0, 0)}
        return method.learn(heads | UNSCALED, unroll_of([[(9, 9), (3, 4)]], steps=1), None)

    assert learn(1.0).reward.tolist() == [[12.5]]
    np.testing.assert_allclose(learn(1.0).loss, 12.5 + inverse_loss, rtol=1e-6)
    assert jax.grad(lambda scale: learn(scale).loss)(1.0) == 0


def test_ngus_episodic_bonus():
    distances = np.array([[0.0] * 10, [0.5, 1.5] + [np.inf] * 8, [np.inf] * 10])
    np.testing.assert_allclose(episodic_bonus(distances), [0.316128, 57.3438, 0], rtol=1e-5)


def test_ngu_looks_up_a_state_before_it_remembers_it():
    method = Ngu(embedding_size=1)
    memory, bonuses = method.memory(1), []
    for x in (0.0, 2.0, 2.0):
        step = Step(jnp.full((1, 1, 1), x), jnp.zeros((1, 1)), None, None, None)
        _, bonus, memory, _ = method.act({"embedding": identity}, memory, step)
        bonuses.append(bonus.item())
    # Nothing to compare with; one neighbour at the mean distance; then an exact repeat.
    np.testing.assert_allclose(bonuses, [0, 1 / (0.0100397 + 0.001), 0.99897], rtol=1e-4)


def test_ngu_multiplies_by_a_clipped_lifelong_factor_of_the_same_state():
    heads = {"student": identity, "teacher": constant(0), "moments": lambda *_: (2, 1)}
    heads |= {"embedding": identity, "inverse": constant(0, 0)}
    unroll = unroll_of([[[1], [2], [4], [0]]], np.full((1, 3), 10.0), steps=3)
    lesson = Ngu(standardise=False).learn(heads, unroll, None)
    np.testing.assert_allclose(lesson.reward, [[10, 30, 50]], rtol=1e-6)
    np.testing.assert_allclose(lesson.loss, 7 + np.log(2), rtol=1e-6)


def test_apt_pays_for_distance_from_other_unrolls():
    unroll = unroll_of([[[9], [x], [x]] for x in (0, 1, 3)], rows=3)
    lesson = Apt(neighbours=2, standardise=False).learn(
        {"moments": lambda *_: (1, 1)}, unroll, None
    )
    np.testing.assert_allclose(np.exp(lesson.reward.T), [[3, 2.5, 3.5]] * 2, rtol=1e-5)


def test_padding_is_no_neighbour_for_apt():
    points = np.array([[[0.0], [0.0]], [[5.0], [1.0]]])
    valid = np.array([[True, True], [True, False]])
    assert neighbour_distances(points, valid, k=1, stride=1)[0].tolist() == [5, 5]


def test_the_contrastive_loss():
    np.testing.assert_allclose(contrastive_loss(np.ones((4, 2))), np.log(3), rtol=1e-5)
    assert contrastive_loss(np.vstack([np.eye(2), 5 * np.eye(2)])) < 1e-5
