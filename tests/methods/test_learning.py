"""Short runs in which each family of methods has to learn something."""

import pytest

import eddict
from eddict.runs.folder import RunFolder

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
