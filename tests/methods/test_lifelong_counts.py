import jax
import numpy as np
import pytest

from eddict.methods.scout.lifelong_counts import COMMON, LifelongCounts


def test_a_place_is_rare_until_visited_and_padding_is_no_visit():
    codes, rarity = np.zeros((3, 8, 2)), LifelongCounts()
    codes[2], valid = 1, np.array([[True] * 8] * 2 + [[False] * 8])
    weights = rarity.init(jax.random.key(0), codes, valid)
    first, weights = rarity.apply(weights, codes, valid, mutable=True)
    visited, _, padding = rarity.apply(weights, codes, valid, mutable=True)[0][:, 0]

    assert first.min() == padding == 1
    assert visited == pytest.approx((1 + COMMON * 4 / 5) ** -0.5)  # four steps were counted
