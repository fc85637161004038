"""Short runs in which each family of methods has to learn something."""

import pytest

import eddict
from eddict.store.folder import RunFolder

pytestmark = pytest.mark.usefixtures("_no_report")


def run(method, folder, **settings):
    eddict.train("four_rooms", method=method, out=folder, eval_every=0, quiet=True, **settings)
    return list(RunFolder(folder).read_metrics())[-1]


@pytest.mark.parametrize(
    ("method", "chance"), [("rvic", 1 / 16), pytest.param("diayn", 1 / 50, marks=pytest.mark.slow)]
)
def test_skills_become_recognisable(method, chance, tmp_path):
    assert run(method, tmp_path, frames="600k")["train_accuracy"] > 3 * chance


def test_novelty_leads_farther_than_chance(tmp_path):
    # Random actions cover about 22 cells.
    assert run("curiosity_inverse", tmp_path, distractor=False)["episodic_coverage"] > 30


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
