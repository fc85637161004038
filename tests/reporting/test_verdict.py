from pathlib import Path

import pytest
from fabricated import RECORDED, groups_in, write_run

from eddict.reporting.groups import by_env
from eddict.reporting.run import Run
from eddict.reporting.terminal import ending
from eddict.reporting.verdict import judge

FIXTURES = Path(__file__).parents[1] / "fixtures"
MAPPED = {"code_error": 0.1, "position_r2": [0.99, 0.99]}


def scores(value, error=1, metric="episodic_coverage", episodes=20):
    return {metric: value, "standard_errors": {metric: error}, "episodes": episodes}


def against(own, random=10, held=50, **how):
    controls = {"random": scores(random, **how), "random_held": scores(held, **how)}
    return scores(own, **how) | {"controls": controls}


def test_the_default_run_worked_against_the_controls_that_it_played(maze_run):
    [group] = groups_in(maze_run)
    verdict, controls = judge(group), group.runs[0].controls
    assert (verdict.outcome, verdict.advice) == ("worked", [])
    # Whole runs of them score 29 and 66.
    assert controls["random"]["episodic_coverage"] == pytest.approx(29, rel=0.25)
    assert controls["random_held"]["episodic_coverage"] == pytest.approx(66, rel=0.25)
    assert (
        f"{controls['random_held']['episodic_coverage']:g} for random_held" in verdict.evidence[0]
    )


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("short", "The run is short: 5k frames, where the default here is 1M"),
        ("collapse", "The codes have collapsed"),
        ("distractor", "The codes follow the distractor"),
        ("pose", "such as its pose"),
        ("atari_ram", "The predictor is at chance"),
    ],
)
def test_a_run_that_failed_ends_by_saying_so_and_why(run, cause):
    text = " ".join(" ".join(ending(Run.read(run, RECORDED / run))).split())
    assert "Training failed" in text
    assert cause in text.partition("What to try")[2]


def test_without_a_position_a_low_code_error_is_no_success():
    [group] = groups_in(RECORDED / "no_position")
    verdict = judge(group)
    assert group.runs[0].figures["code_error"] < 0.4
    assert verdict.outcome == "unknown"
    assert "--position" in verdict.advice[-1]


def test_a_run_without_controls_is_judged_only_beside_runs_of_both():
    for agent, random, held in by_env(groups_in(RECORDED / "study")).values():
        assert judge(agent).outcome == judge(agent, [agent, random]).outcome == "unknown"
        assert "--method random_held" in judge(agent).advice[-1]
        verdict = judge(agent, [agent, random, held])
        assert (verdict.outcome, verdict.advice) == ("worked", [])
        assert judge(held).outcome == "control"


def test_no_run_of_an_earlier_version_is_said_to_have_worked():
    groups = groups_in(*FIXTURES.glob("run_*"))
    assert len(groups) > 3
    assert {judge(group).outcome for group in groups} <= {"unknown", "failed"}


@pytest.mark.parametrize(
    ("figures", "outcome", "words"),
    [
        (against(100) | MAPPED, "worked", "controls where it goes, and explores more"),
        (against(54) | MAPPED, "partly", "but has no clear lead"),
        (against(70, error=8) | MAPPED, "partly", "but has no clear lead"),
        (against(30) | MAPPED, "partly", "but explores less"),
        (against(100, random=120) | MAPPED, "partly", "but explores less"),
        (against(100, episodes=1) | MAPPED, "unknown", "cannot be compared"),
        (against(100) | MAPPED | {"steering": 0.1}, "partly", "has not learned to control"),
        (against(100) | MAPPED | {"distractor_r2": [0.9, 0]}, "partly", "has not learned"),
        (against(100) | MAPPED | {"code_error": 0.97, "steering": 0.8}, "worked", "controls"),
        (against(100) | MAPPED | {"position_r2": [0.1, 0]}, "worked", "on its own map"),
        (against(30) | MAPPED | {"position_r2": [-0.1, 0]}, "failed", "has not learned"),
        (against(30) | {"steering": 0.35, "position_r2": [0, 0]}, "failed", "has not learned"),
        (against(100), "worked", "the agent explores more"),
        (against(50), "failed", "the agent has no clear lead"),
        (against(-190, -200, -200, metric="return") | {"reads_reward": True}, "worked", "earns"),
        (against(-190, -200, -200, metric="return"), "unknown", "no position"),
        ({"code_error": 0.5}, "failed", "has not learned to control"),
        ({"unready": "it is in its warm-up"}, "unknown", "warm-up"),
        (None, "unknown", "no finished results"),
    ],
)
def test_it_rests_on_both_control_and_coverage(tmp_path, figures, outcome, words):
    write_run(tmp_path / "run", figures)
    verdict = judge(*groups_in(tmp_path))
    assert verdict.outcome == outcome
    assert words in verdict.headline
    assert bool(verdict.advice) == (outcome != "worked" and figures is not None)


def test_a_close_result_says_what_a_lead_would_take(tmp_path):
    write_run(tmp_path / "run", against(70, error=10))  # 50 + 2 √(10² + 10²)
    assert judge(*groups_in(tmp_path)).evidence[0].endswith("would take over 78.3.")


def test_one_seed_that_failed_is_not_averaged_away(tmp_path):
    for seed, steering in enumerate([0.9, 0.9, 0]):
        write_run(tmp_path / str(seed), against(100) | {"steering": steering}, seed=seed)
    verdict = judge(*groups_in(tmp_path))
    assert verdict.outcome == "partly"
    assert "on 2 of 3 seeds" in verdict.headline
