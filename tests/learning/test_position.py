"""The position estimators, trained by their own losses on held random play among decoys."""

import jax
import numpy as np
import optax
import pytest
from decoys import ram, screens

import eddict
from eddict.acting.scores import linear_r2
from eddict.envs.spec import Spaces
from eddict.learning.normaliser import whiten
from eddict.learning.position.keypoint import Keypoint
from eddict.learning.position.pixels import CLOSE, PACE
from eddict.learning.position.slow_map import SlowMap
from eddict.learning.position.sparse_map import SparseMap
from eddict.learning.unroll import Unroll


def train(estimator, play, updates, seed=0):
    """The bound estimator, and fresh frames with their true positions."""
    rng, optimiser = np.random.default_rng(seed), optax.adam(1e-3)

    def batch():
        frames, actions, _ = play(rng)
        return Unroll(frames, actions, actions >= 0, None, None)

    def loss(params, stats, unroll):
        fit, stats = estimator.apply(
            {"params": params, **stats}, unroll, method="fit", mutable="stats"
        )
        return fit.inverse_loss + fit.penalty, stats

    @jax.jit
    def update(params, stats, moments, unroll):
        gradients, stats = jax.grad(loss, has_aux=True)(params, stats, unroll)
        change, moments = optimiser.update(gradients, moments)
        return optax.apply_updates(params, change), stats, moments

    first = jax.jit(lambda key, x: estimator.init(key, x, method="fit"))(
        jax.random.key(seed), batch()
    )
    state = first["params"], {"stats": first["stats"]}, optimiser.init(first["params"])
    for _ in range(updates):
        state = update(*state, batch())
    return estimator.bind({"params": state[0], **state[1]}), *play(rng)[::2]


def lowest_r2(positions, truth):
    positions, truth = np.reshape(positions, (-1, 2)), truth.reshape(-1, 2)
    return min(linear_r2(positions, truth, np.arange(len(truth)) % 2 == 0))


def crowded(rng):
    """`ram`, then a copy of x, an echo of the action, and a counter that one action runs."""
    frames, actions, own = ram(rng)
    echo = np.pad(actions, [(0, 0), (1, 0)])
    counter = rng.integers(200, size=(len(own), 1)) + 2 * (echo == 0).cumsum(1)
    extra = np.stack([own[..., 0] // 2, 50 * echo, counter], axis=-1)
    return np.concatenate([frames, extra.astype(np.uint8)], axis=-1), actions, own


@pytest.mark.parametrize("seed", range(2))
def test_a_sparse_map_finds_both_axes_and_counts_in_steps(seed):
    position, frames, own = train(SparseMap(Spaces((9,), "uint8", 5), 2), crowded, 500, seed)
    assert lowest_r2(position(frames), own) > 0.98
    steps = np.abs(np.diff(position(frames), axis=1)).max(-1)[np.diff(own, axis=1).any(-1)]
    assert np.median(steps) == pytest.approx(1, rel=0.2)


def test_a_sparse_map_does_not_take_a_patrolling_enemy_that_the_policy_watches():
    def play(rng):
        """Half of the time y is stuck, and the actions that move it tell the enemy's heading."""
        moves = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
        actions = rng.integers(5, size=(32, 5)).repeat(4, axis=1)
        heading, is_stuck = rng.choice([-1, 1], (32, 1)), rng.random((32, 1)) < 0.5
        actions = np.where(is_stuck & (actions > 2), 3 + (heading < 0), actions)
        steps = moves[actions] * np.dstack([np.ones_like(is_stuck), ~is_stuck])
        steps = np.dstack([steps, heading.repeat(20, axis=1)])
        frames = rng.integers(100, 130, (32, 1, 3)) + np.pad(
            steps, [(0, 0), (1, 0), (0, 0)]
        ).cumsum(1)
        return frames.astype(np.uint8), actions, frames[..., :2]

    position, frames, own = train(SparseMap(Spaces((3,), "uint8", 5), 2), play, 500)
    assert lowest_r2(position(frames), own) > 0.98


@pytest.mark.parametrize("seed", range(4))
def test_a_slow_map_prefers_a_wide_range_to_a_heading_that_turns_more_steadily(seed):
    def play(rng):
        steps = rng.normal(size=(64, 1, 3)) * [0.33, 0.33, 0.4] + rng.normal(size=(64, 21, 3))
        frames = rng.normal(size=(64, 1, 3)) * [200, 200, 3] + steps.cumsum(1)
        return frames.astype(np.float32), np.zeros((64, 20), int), frames[..., :2]

    position, frames, own = train(SlowMap(Spaces((3,), "float32", 5), 2), play, 500, seed)
    assert lowest_r2(position(frames), own) > 0.98


def test_a_sparse_map_does_not_care_about_units():
    def play(rng):
        frames, actions, own = crowded(rng)
        return (frames * np.geomspace(1e-4, 1e4, 9)).astype(np.float32), actions, own

    position, frames, own = train(SparseMap(Spaces((9,), "float32", 5), 2), play, 500)
    assert lowest_r2(position(frames), own) > 0.98


def test_a_keypoint_follows_what_obeys_and_not_what_stands_out():
    position, frames, own = train(Keypoint(Spaces((48, 48, 1), "uint8", 5), 2), screens, 400)
    misses = np.abs(PACE * position(frames) + 24 - (own + 1.5)).max(-1)
    assert np.mean(misses < 2) > 0.95
    close = position.surroundings(jax.device_put(frames))[..., : CLOSE**2].reshape(-1, CLOSE, CLOSE)
    assert np.mean(close[:, CLOSE // 2, CLOSE // 2] == 100 / 64 - 1) > 0.9


@pytest.mark.parametrize(
    "settings", [{"env": "pong", "code_dim": 4}, {"env": "u_maze", "predictor": "keypoint"}]
)
def test_what_a_keypoint_cannot_do_is_refused(settings, tmp_path):
    with pytest.raises(eddict.UsageError, match="otherwise choose predictor 'dense'"):
        eddict.train(**settings, out=tmp_path / "run", quiet=True)
    assert not (tmp_path / "run").exists()


def test_whitened_columns_have_an_identity_covariance():
    rng = np.random.default_rng(0)
    columns = whiten(rng.normal(size=(64, 3)) @ rng.normal(size=(3, 3)) + 5)
    np.testing.assert_allclose(np.cov(columns.T, bias=True), np.eye(3), atol=1e-3)
