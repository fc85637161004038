import jax
import jax.numpy as jnp
import numpy as np
import pytest

from eddict.learning.method import Step
from eddict.learning.position.estimator import Fit
from eddict.learning.unroll import Unroll
from eddict.methods.eddict import Eddict
from eddict.methods.eddict_delta import EddictDelta
from eddict.methods.parts.offset_method import STEP

HEADS = {"predictor": lambda features: features}
CODES = jnp.array([[[1.0, 1.0], [1.5, 1.0], [1.5, 2.0], [3.0, 1.0]]])
OFFSET = np.array([[1.0, 0.0]])  # so the goal is (2, 1), and the misses are 1, 0.25, 1.25 and 1
PAPER = Eddict.presets["paper"]


def learn(method, steps=3, codes=CODES, steered=False, first=False):
    valid = np.arange(3)[None] < steps
    unroll = Unroll(
        None, np.zeros((1, 3), int), valid, OFFSET[:, None].repeat(3, 1), None, steered, first
    )
    return method.learn(HEADS, unroll, codes)


def test_the_papers_reward_is_the_final_miss():
    lesson = learn(Eddict(**PAPER))
    assert lesson.reward.tolist() == [[0, 0, -1]]
    assert lesson.continuation.tolist() == [[1, 1, 0]]
    assert lesson.condition.tolist() == [[[2, 1]] * 4]
    assert lesson.loss == 1


def test_a_cut_option_is_scored_where_it_ended():
    lesson = learn(Eddict(**PAPER), steps=2)
    assert lesson.reward[0, :2].tolist() == [0, -1.25]
    assert lesson.continuation[0, :2].tolist() == [1, 0]
    assert lesson.loss == 1.25


def test_the_dense_reward_is_each_steps_progress():
    assert learn(Eddict()).reward.tolist() == [[0.75, -1, 0.25]]


def test_progress_in_distance_is_counted_in_steps():
    reward = learn(Eddict(squared_miss=False)).reward
    np.testing.assert_allclose(reward * STEP, [[0.5, 0.5 - 1.25**0.5, 1.25**0.5 - 1]], rtol=1e-5)


def test_hindsight_changes_qs_goal_and_not_the_predictors():
    lesson = learn(Eddict(hindsight=1))
    np.testing.assert_allclose(lesson.condition[0, -1], [STEP, 0, 0], atol=1e-6)
    assert lesson.loss == 1


def test_the_predictor_learns_through_both_ends():
    gradient = jax.grad(lambda codes: learn(Eddict(**PAPER), codes=codes).loss)(CODES)
    assert gradient[0].tolist() == [[-2, 0], [0, 0], [0, 0], [2, 0]]


def test_a_steered_option_trains_q_but_not_the_predictor():
    lesson = learn(Eddict(**PAPER), steered=np.ones(1, bool))
    assert (lesson.reward.sum(), lesson.loss) == (-1, 0)


def test_centring_pulls_only_on_the_start_of_an_episode():
    assert [learn(Eddict(centring=0.5), first=first).loss for first in (False, True)] == [1, 2]


def test_slowness_is_a_huber_penalty_on_the_valid_steps():
    assert learn(Eddict(slowness=2), steps=2).loss == pytest.approx(1.25 + 2 * (0.045 + 0.095))


def test_the_ablation_ignores_where_the_option_started():
    lesson = learn(EddictDelta(**PAPER))
    assert lesson.condition.tolist() == [[[1, 0]] * 4]
    assert lesson.loss == 5


@pytest.mark.parametrize(
    "method", [Eddict(), Eddict(squared_miss=False), Eddict(**PAPER), EddictDelta()]
)
def test_the_learner_rebuilds_what_the_actor_acted_on(method):
    memory, conditions = method.memory(1), learn(method).condition
    for t in range(3):
        condition, record, memory, _ = method.act(
            HEADS, memory, Step(None, CODES[:, t], OFFSET, t == 0, t / 3)
        )
        np.testing.assert_allclose(condition, conditions[:, t], atol=1e-6)
        np.testing.assert_array_equal(record, OFFSET)


class Position:
    """A predictor whose codes are the frames, and whose jumps are moves of over 1.25."""

    stride = 0.25

    def __init__(self):
        self.map = self

    def __call__(self, frames):
        return frames

    def fit(self, unroll):
        return Fit(CODES[:, 0], CODES[:, 1], inverse_loss=8.0, penalty=100.0)


def test_the_goal_moves_with_a_jump_for_actor_and_learner_alike():
    method, heads = Eddict(predictor="sparse", inverse_share=0.25), {"predictor": Position()}
    codes = jnp.concatenate([CODES, CODES[:, -1:]], axis=1)
    actions, record = np.zeros((1, 4), int), OFFSET[:, None].repeat(4, 1)
    lesson = method.learn(heads, Unroll(codes, actions, actions == 0, record, None), codes)
    assert lesson.reward.tolist() == [[0.75, -1, 0, 0]]
    assert lesson.loss == (0.75 * 0.25 + 0.25 * 8 + 100) + 1.25
    memory = method.memory(1)
    for t in range(4):
        step = Step(codes[:, t : t + 1], codes[:, t], OFFSET, t == 0, t / 4)
        condition, _, memory, _ = method.act(heads, memory, step)
        np.testing.assert_allclose(condition, lesson.condition[:, t], atol=1e-6)
