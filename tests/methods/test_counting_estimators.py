"""The predictors that count, on held random play in worlds made of decoys."""

import functools

import jax
import numpy as np
from decoys import ram, screens

from eddict.learning.position.pixels import CLOSE
from eddict.learning.unroll import Unroll
from eddict.methods.scout.avatar import Avatar
from eddict.methods.scout.axes import Axes


def warm_up(estimator, play, batches):
    rng = np.random.default_rng(0)
    observe = jax.jit(functools.partial(estimator.apply, method="observe", mutable="stats"))
    weights = estimator.init(jax.random.key(0), play(rng)[0])
    for _ in range(batches):
        frames, actions, _ = play(rng)
        weights = observe(weights, Unroll(frames, actions, actions >= 0, None, None))[1]
    return estimator.bind(weights), *play(rng)[::2]


def test_the_avatar_is_what_obeys_and_not_what_stands_out():
    avatar, frames, own = warm_up(Avatar(5, warm_up=1600, stack=1), screens, batches=100)
    codes = avatar(frames)
    misses = np.abs(codes / 0.02 + 24 - (own + 1.5)).max(-1)
    assert np.mean(misses < 1) > 0.95
    close = avatar.surroundings(jax.device_put(frames), codes)[..., : CLOSE**2].reshape(
        -1, CLOSE, CLOSE
    )
    assert np.mean(close[:, CLOSE // 2, CLOSE // 2] == 100 / 64 - 1) > 0.95


def test_the_axes_are_the_place():
    axes, frames, own = warm_up(Axes(5, warm_up=10**6, size=6, dim=2, others=4), ram, batches=60)
    np.testing.assert_allclose(axes(frames), (own - 128) * 0.02, rtol=0.01)
