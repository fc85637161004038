import numpy as np
import pytest

from eddict.learning.returns import n_step_returns, q_lambda_returns


def random_case(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(4, 6)), rng.choice([0, 0.9], (4, 6)), rng.normal(size=(4, 6, 3))


def test_a_case_worked_by_hand():
    r, discount, v = np.array([[[0, 0, 1]], [[0.99, 0.99, 0]], [[0.5, 0.2, 9]]])
    returns = q_lambda_returns(r, discount, np.dstack([v - 1, v]), np.full((1, 3), 0.7))
    np.testing.assert_allclose(returns, [[0.6699132, 0.7524, 1]], rtol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_extremes_are_one_step_and_monte_carlo(seed):
    (r, _, q), ones = random_case(seed), np.ones((4, 6))
    one_step, monte_carlo = (q_lambda_returns(r, 0.9 * ones, q, x * ones) for x in (0, 1))
    np.testing.assert_allclose(one_step, r + 0.9 * q.max(-1), atol=1e-5)
    whole = r @ 0.9 ** np.arange(6) + 0.9**6 * q[:, -1].max(-1)
    np.testing.assert_allclose(monte_carlo[:, 0], whole, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_rlax(seed):
    rlax = pytest.importorskip("rlax")
    r, discount, q = random_case(seed)
    ours = q_lambda_returns(r, discount, q, np.full((4, 6), 0.7))
    for i in range(4):  # where the old Q is 0, the TD error is the return
        theirs = rlax.q_lambda(0 * q[i], np.zeros(6, int), r[i], discount[i], q[i], 0.7)
        np.testing.assert_allclose(ours[i], theirs, atol=1e-5)


def test_n_step_returns_stop_at_the_last_valid_step():
    r, discount = np.array([[[1, 2, 4, 8, np.nan]], [[0.5, 0.5, 0, 0.5, np.nan]]])
    valid, start = np.arange(5)[None] < 4, np.array([[0, 1, 3]])
    parts = n_step_returns(r, discount, valid, start, n=2)
    assert [x[0].tolist() for x in parts] == [[2, 4, 8], [0.25, 0, 0.5], [2, 3, 4]]


@pytest.mark.parametrize("lambda_", [0, 0.7, 1])
def test_the_soft_return_counts_the_entropy_to_come(lambda_):
    zeros = np.zeros((1, 2))
    for discount, expected in [([1, 0], [1, 0]), ([1, 1], [1 + lambda_, 1])]:
        args = (zeros, np.array([discount], float), np.zeros((1, 2, 2)), zeros + lambda_)
        np.testing.assert_allclose(
            q_lambda_returns(*args, 1.0)[0], np.log(2) * np.array(expected), atol=1e-6
        )


def test_the_soft_return_tends_to_pengs():
    args = (*random_case(0), np.full((4, 6), 0.7))
    np.testing.assert_allclose(q_lambda_returns(*args, 1e-6), q_lambda_returns(*args), atol=1e-5)
