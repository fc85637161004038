"""Short runs in which each method has to learn something."""

import pytest

import eddict
from eddict import methods
from eddict.store.folder import RunFolder

pytestmark = pytest.mark.usefixtures("_no_report", "_optimised")


MAZE = {"env": "four_rooms", "distractor": False}
SKILLS = {**MAZE, "frames": "600k"}
POLE = {"env": "jax_toys:Pole", "frames": "60k", "eval_episodes": 10}
CLIFF = {"env": "toys:Cliff", "position": "place", "frames": "120k", "envs": 32, "batch_size": 16}

# A run, a figure of its last line of metrics, and what that must exceed. Random actions cover 23
# cells of the maze and 60 of the cliff, and keep the pole up for 22 steps.
GOALS = {
    "eddict": ({**MAZE, "frames": "600k"}, "episodic_coverage", 80),
    "eddict_delta": ({"env": "distractor", "frames": "400k"}, "control", 0.15),
    "scout": ({**CLIFF, "width": 64, "eval_episodes": 4}, "episodic_coverage", 180),
    "vic": (SKILLS, "train_accuracy", 3 / 50),
    "rvic": (SKILLS, "train_accuracy", 3 / 16),
    "diayn": (SKILLS, "train_accuracy", 3 / 50),
    "metra": (MAZE, "episodic_coverage", 30),
    "rnd": ({**MAZE, "frames": "2M"}, "episodic_coverage", 30),
    "curiosity_inverse": (MAZE, "episodic_coverage", 30),
    "curiosity_random": (MAZE, "episodic_coverage", 30),
    "ngu": (MAZE, "episodic_coverage", 30),
    "apt": (MAZE, "episodic_coverage", 30),
    "task": (POLE, "return", 100),
    "task_ez": (POLE, "return", 100),
    "task_eddict": (POLE, "return", 100),
}


def test_every_method_that_learns_has_a_goal():
    assert GOALS.keys() == {name for name in methods.METHODS if methods.find(name)[1].learns}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [11, 12])
@pytest.mark.parametrize("method", GOALS)
def test_it_learns_on_any_seed(method, seed, tmp_path, request):
    settings, figure, least = GOALS[method]
    if figure.startswith("train_"):
        request.getfixturevalue("_no_evaluation")
    eddict.train(**settings, method=method, seed=seed, out=tmp_path, eval_every=0, quiet=True)
    line = list(RunFolder(tmp_path).read_metrics())[-1]
    line["control"] = 0.5 - (line.get("code_error") or 0.5)
    assert line[figure] > least


def test_eddict_learns_to_map_and_steer_in_a_real_game(tmp_path):
    settings = {"obs": "ram", "envs": 8, "frames": "120k", "eval_episodes": 2, "eval_every": 0}
    eddict.train("seaquest", **settings, out=tmp_path, quiet=True)
    summary = RunFolder(tmp_path).read_summary()
    assert min(summary["position_r2"]) > 0.9
    assert summary["steering"] > 0.5


@pytest.mark.slow
def test_eddict_maps_a_position_that_lies_beside_noise(tmp_path):
    env = {"env": "toys:NoisyField", "position": "position"}
    eddict.train(**env, frames="100k", eval_episodes=4, eval_every=0, out=tmp_path, quiet=True)
    summary = RunFolder(tmp_path).read_summary()
    assert min(summary["position_r2"]) > 0.95
    assert summary["code_error"] < 0.25
