from contextlib import closing

import numpy as np
import pytest
import scipy.stats
from policies import policy_for
from scripted import clock_spec

from eddict.acting.evaluator import Evaluator
from eddict.acting.scores import entropies, linear_r2, norm_correlation
from eddict.envs.catalog import specify
from eddict.methods.random import Random


def evaluate(spec, episodes, *args, steps=5):
    policy = policy_for(spec, Random(), steps)
    with closing(Evaluator(spec, policy, np.random.SeedSequence(0), 2, episodes)) as evaluator:
        return evaluator.evaluate({}, *args).figures()


def test_figures_of_a_scripted_game_match_those_worked_by_hand():
    # Ten first episodes of 9 steps and 3 cells, and five second ones of 1 step and 2 other cells.
    figures = evaluate(clock_spec([9, 1]), 15)
    assert (figures["episodes"], figures["eval_frames"]) == (15, 95)
    assert figures["return"] == pytest.approx(95 / 15)
    assert figures["episodic_coverage"] == pytest.approx(40 / 15)
    assert figures["lifetime_coverage"] == 5
    assert figures["terminated_options"] == 10 / 25  # the second episodes time out
    assert figures["code_error"] is figures["position_r2"] is None


def test_giving_up_reports_no_episodes_rather_than_the_short_ones():
    figures = evaluate(clock_spec([2, 100]), 20, 3)
    assert figures["episodes"] == 0
    assert figures["return"] is figures["episodic_coverage"] is None


def test_a_world_with_no_end_is_capped():
    assert evaluate(specify({"env": "distractor"}), 3, steps=10)["eval_frames"] == 3000


def test_a_game_with_no_known_position_has_a_return_but_no_coverage():
    figures = evaluate(specify({"env": "breakout", "obs": "ram"}), 2)
    assert figures["return"] >= 0
    assert figures["episodic_coverage"] is figures["lifetime_coverage"] is None


def test_r2_is_scored_on_held_out_states():
    rng = np.random.default_rng(0)
    codes, noise = rng.normal(size=(60, 25)), rng.normal(size=60)
    truth = np.column_stack([3 * codes[:, 0] - codes[:, 1] + 7, noise, np.ones(60)])
    linear, unrelated, constant = linear_r2(codes, truth, np.arange(60) < 30)
    assert linear == pytest.approx(1)
    assert unrelated < 0
    assert constant is None


def test_norm_correlation_is_spearmans_over_the_known_distances():
    rng = np.random.default_rng(0)
    codes = rng.normal(size=(100, 3))
    norms = np.linalg.norm(codes, axis=1)
    distance = np.where(np.arange(100) < 90, np.round(norms + rng.normal(size=100)), np.nan)
    expected = scipy.stats.spearmanr(norms[:90], distance[:90]).statistic
    assert norm_correlation(codes, distance) == pytest.approx(expected)
    assert norm_correlation(0 * codes, distance) is None


def test_entropies_of_unit_gaussians():
    goals, noise = np.random.default_rng(0).normal(size=(2, 100_000, 2))
    unit = np.log(2 * np.pi * np.e)
    expected = (unit + 2 * np.log(3), unit)
    assert entropies(3 * goals, 3 * goals + noise) == pytest.approx(expected, abs=0.01)
