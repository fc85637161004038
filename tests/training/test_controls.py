"""What a run gathers for its report, after its final evaluation."""

import functools
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import walks

import eddict
from eddict.acting.evaluation import Episode
from eddict.store.folder import RunFolder
from eddict.store.pictures import Pictures, from_png
from eddict.training.configure import configure
from eddict.training.controls import measure_controls, standard_errors


def episodes(*coverages):
    return [Episode(cells=set(range(n))) for n in coverages]


def test_a_standard_error_needs_two_episodes():
    assert standard_errors(episodes(1, 3)) == {"episodic_coverage": pytest.approx(1), "return": 0}
    assert standard_errors(episodes(1)) == {}


def test_a_control_plays_on_only_while_it_is_close_to_the_agent_and_in_few_copies(tmp_path):
    log = tmp_path / "log"
    env = functools.partial(walks.Logged, log)
    config = configure({"env": env, "position": "place", "eval_episodes": 12, "workers": 1})
    far, near = (
        measure_controls(config, SimpleNamespace(episodes=episodes(*coverages)))
        for coverages in ([100, 101], [10, 30])
    )
    assert [found[name]["episodes"] for found in (far, near) for name in found] == [4, 4, 12, 12]
    assert near["random"]["episodic_coverage"] < near["random_held"]["episodic_coverage"] <= 31
    live = [*itertools.accumulate(1 if sign == "+" else -1 for sign in log.read_text())]
    assert (max(live), live[-1]) == (4, 0)


def test_a_control_scores_exactly_what_a_run_of_it_does(tmp_path):
    settings = {"env": walks.Walk, "position": "place", "eval_episodes": 4, "seed": 3, "workers": 1}
    held = eddict.train(**walks.QUICK | settings | {"method": "random_held"}, out=tmp_path).summary
    found = measure_controls(configure(settings), SimpleNamespace(episodes=[]))["random_held"]
    assert found.items() <= held.items()
    assert held["controls"] == {}


@pytest.mark.parametrize(
    ("env", "footage"), [(walks.Painted, "rendering"), (walks.Unpainted, "gauges")]
)
def test_frames_are_the_environments_own_unless_it_fails_to_render(env, footage, tmp_path):
    small = {"method": "eddict", "batch_size": 2, "width": 8, "eval_every": 0}
    summary = eddict.train(env, out=tmp_path, quiet=True, **walks.QUICK | small).summary
    pictures = Pictures.read(RunFolder(tmp_path).pictures)
    assert summary["footage"] == footage
    assert np.all(from_png(pictures.frames[-1]) == 200) == (footage == "rendering")
    assert pictures.codes.shape == (len(pictures.frames), 2)
    assert [control["return"] for control in summary["controls"].values()] == [30, 30]
