import jax
import numpy as np
import pytest

from eddict.envs.spec import Spaces
from eddict.learning.learners.q_lambda import QLambda
from eddict.learning.network import Network
from eddict.learning.normaliser import STATS, Normaliser
from eddict.learning.offsets import code_error, draw_offsets
from eddict.learning.parts import NetworkSettings
from eddict.learning.torsos import TORSOS
from eddict.methods.eddict import Eddict

FRAMES = np.random.default_rng(0).integers(256, size=(2, 6, 84, 84, 1), dtype=np.uint8)


def pixel_network(**settings):
    return Network(
        NetworkSettings(width=16, **settings),
        Eddict(),
        QLambda(),
        Spaces((84, 84, 1), "uint8", 3, 4),
    )


@pytest.mark.parametrize("torso", TORSOS)
def test_the_learner_and_the_actor_see_the_same_observation(torso):
    network = pixel_network(torso=torso, shared_torso=True, normalise=False)
    encode = jax.jit(lambda x: network.init_with_output(jax.random.key(0), x, method="encode")[0])
    np.testing.assert_allclose(encode(FRAMES)[:, 1:2], encode(FRAMES[:, 1:5]), atol=1e-5)


def test_bfloat16_keeps_weights_and_codes_in_float32():
    full, half = (pixel_network(torso="light", precision=p) for p in ("float32", "bfloat16"))
    codes, weights = half.init_with_output(jax.random.key(0), FRAMES, method="encode")
    assert {x.dtype.name for x in jax.tree.leaves((codes, weights))} == {"float32"}
    exact = full.apply(weights, FRAMES, method="encode")
    assert 0 < np.abs(codes - exact).max() < 0.02 * np.abs(exact).max()


def test_running_moments_are_those_of_all_the_data():
    batches = np.random.default_rng(0).normal(size=(5, 8, 3)) + 10 * np.arange(5)[:, None, None]
    normaliser, stats = Normaliser((3,)), {}
    for batch in batches:
        stats = normaliser.apply(stats, batch, method="observe", mutable=STATS)[1]
    np.testing.assert_allclose(stats[STATS]["mean"], batches.mean((0, 1)), rtol=1e-5)
    np.testing.assert_allclose(stats[STATS]["variance"], batches.var((0, 1)), rtol=1e-4)


@pytest.mark.parametrize("blocks", [(), ((3, False),)])
def test_data_that_has_not_varied_yet_gives_bounded_inputs(blocks):
    normaliser = Normaliser((3,), blocks)
    stats = normaliser.apply({}, np.full((4, 3), 7), method="observe", mutable=STATS)[1]
    assert np.abs(normaliser.apply(stats, np.array([7, 8, 255]))).max() <= 256


@pytest.mark.parametrize("shape", ["ball", "gaussian"])
@pytest.mark.parametrize("dim", [1, 2, 4, 16])
def test_no_control_scores_a_half_in_any_dimension(dim, shape):
    squares = np.sum(draw_offsets(np.random.default_rng(0), 50_000, dim, shape) ** 2, axis=1)
    assert code_error(squares.mean(), dim) == pytest.approx(0.5, abs=0.01)
    assert (squares.max() <= 1 + 1e-6) == (shape == "ball")
