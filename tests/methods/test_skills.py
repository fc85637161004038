import jax
import numpy as np
import pytest
from by_hand import constant, identity, unroll_of

from eddict.learning.method import Step
from eddict.learning.returns import q_lambda_returns
from eddict.methods.diayn import Diayn
from eddict.methods.metra import Metra
from eddict.methods.parts.skills import Held
from eddict.methods.rvic import Rvic
from eddict.methods.vic import Vic


def first_skill(skills, steps):
    return np.tile(np.eye(skills)[0], (1, steps, 1))


def predictor(chance, skills):
    """Gives the first skill this probability."""
    return constant(*np.log([chance, *[(1 - chance) / (skills - 1)] * (skills - 1)]))


def test_vic_pays_the_information_at_the_last_step():
    unroll = unroll_of(record=first_skill(50, 2))
    lesson = Vic().learn({"predictor": predictor(0.5, 50)}, unroll, np.zeros((1, 3, 1)))
    np.testing.assert_allclose(lesson.reward, [[0, 3.2189]], atol=1e-4)
    np.testing.assert_allclose(lesson.loss, np.log(2), rtol=1e-5)
    assert lesson.continuation.tolist() == [[1, 0]]


def test_vic_is_judged_on_both_ends():
    unroll, features = unroll_of(record=first_skill(2, 2)), np.array([[[2.0], [9], [2.25]]])
    lesson = Vic(skills=2).learn({"predictor": identity}, unroll, features)
    np.testing.assert_allclose(lesson.loss, np.log(1 + np.exp(-1)), rtol=1e-5)


@pytest.mark.parametrize(("dense", "first_return"), [(True, 11.8360), (False, 0.5370)])
def test_rvic_pays_the_difference_of_its_predictors(dense, first_return):
    heads = {"relative": predictor(0.9, 16), "absolute": predictor(0.25, 16)}
    unroll = unroll_of(record=first_skill(16, 20), steps=20)
    lesson = Rvic(dense_reward=dense).learn(heads, unroll, np.zeros((1, 21, 1)))
    discount, ones = 0.99 * lesson.continuation, np.ones((1, 20))
    returns = q_lambda_returns(lesson.reward, discount, ones[..., None], ones)
    np.testing.assert_allclose(returns[0, 0], first_return, atol=1e-4)
    np.testing.assert_allclose(lesson.loss, -np.log(0.9 * 0.25), rtol=1e-5)


@pytest.mark.parametrize(("chance", "reward"), [(1 / 50, 0), (0.5, 3.2189)])
@pytest.mark.parametrize("unrolls_left", [0, 1])
def test_diayn_pays_every_step_until_its_skill_ends(chance, reward, unrolls_left):
    unroll = unroll_of(record=Held(first_skill(50, 2), np.full((1, 2), unrolls_left)))
    lesson = Diayn().learn({"predictor": predictor(chance, 50)}, unroll, np.zeros((1, 3, 1)))
    np.testing.assert_allclose(lesson.reward, [[reward] * 2], atol=1e-4)
    np.testing.assert_allclose(lesson.loss, -np.log(chance), rtol=1e-5)
    assert lesson.continuation.tolist() == [[1, unrolls_left]]


def test_a_held_skill_ignores_new_draws_until_its_time_is_up():
    held, seen = Held.none(1, 1), []
    for t in range(8):
        condition, _, held, _ = held.act(
            Step(None, None, np.array([[t]]), np.array(t % 2 == 0), 0), 3
        )
        seen.append(condition.item())
    assert seen == [0, 0, 0, 0, 0, 0, 6, 6]


def test_metra_pays_progress_along_its_skill_and_charges_for_long_steps():
    def learn(phi, log_multiplier):
        skill = np.tile([1, -0.5, -0.5], (1, 1, 1))
        heads = {"phi": identity, "log_multiplier": lambda: log_multiplier}
        return Metra().learn(heads, unroll_of([[(0, 0, 0), phi]], Held(skill, None), 1), None)

    lesson = learn((0.6, 0.2, 0), np.log(30))
    np.testing.assert_allclose(lesson.reward, [[0.5]], rtol=1e-5)
    np.testing.assert_allclose(lesson.loss, 1e-3 * np.log(30) - 0.53, rtol=1e-5)
    # A step of mean square 3 breaks the bound by 2, so descent raises the multiplier.
    assert jax.grad(lambda x: learn((3, 0, 0), x).loss)(0.0) == -2
