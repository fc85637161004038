import numpy as np
import pytest

from eddict.learning.returns import peng_returns


def test_a_case_worked_by_hand():
    r, discount, v = np.array([[[0, 0, 1]], [[0.99, 0.99, 0]], [[0.5, 0.2, 9]]])
    returns = peng_returns(r, discount, v, np.full((1, 3), 0.7))
    np.testing.assert_allclose(returns, [[0.6699132, 0.7524, 1]], rtol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_extremes_are_one_step_and_monte_carlo(seed):
    r, v = np.random.default_rng(seed).normal(size=(2, 4, 6))
    discount, ones = np.full((4, 6), 0.9), np.ones((4, 6))
    np.testing.assert_allclose(peng_returns(r, discount, v, 0 * ones), r + 0.9 * v, atol=1e-5)
    whole = r @ 0.9 ** np.arange(6) + 0.9**6 * v[:, -1]
    np.testing.assert_allclose(peng_returns(r, discount, v, ones)[:, 0], whole, atol=1e-5)
