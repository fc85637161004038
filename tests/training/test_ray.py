import importlib.util

import loopback
import pytest

import eddict
from eddict.store.folder import RunFolder

needs_ray = pytest.mark.skipif(
    not (importlib.util.find_spec("ray") and loopback.is_available()),
    reason="needs the ray extra, and a network namespace to keep it on loopback",
)


@needs_ray
def test_two_nodes_finish_although_an_actor_and_then_a_node_are_killed(tmp_path):
    loopback.sealed("ray_scenes:two_nodes_and_failures", tmp_path)
    last = [*RunFolder(tmp_path).read_metrics()][-1]
    assert (tmp_path / "recovered").exists()
    assert last["restarted_episodes"] == 2 * 2
    assert last["train_weight_lag"] > 0
    # An unroll has at most 80 frames, and each is replayed four times in batches of four.
    assert last["frames"] / 80 - 8 <= last["updates"] < 1.15 * last["frames"] / 80


@needs_ray
@pytest.mark.slow
@pytest.mark.usefixtures("_optimised")
def test_a_private_cluster_continues_a_run_learns_and_evaluates_beside_it(tmp_path):
    loopback.sealed("ray_scenes:a_private_cluster", tmp_path)
    folder = RunFolder(tmp_path)
    assert min(folder.read_summary()["position_r2"]) > 0.95
    evaluations = [line for line in folder.read_metrics() if "evaluated_at" in line]
    assert any(line["evaluated_at"] < line["frames"] for line in evaluations)


@needs_ray
@pytest.mark.slow
def test_a_study_refuses_a_cluster_that_is_not_there_and_uses_one_that_is(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('envs = ["u_maze"]\nmethods = ["random"]\nseeds = [0, 1]\nframes = 1\n')
    loopback.sealed("ray_scenes:a_study_on_two_nodes", file, tmp_path / "out")
    assert [RunFolder(run).read_summary()["cores"] for run in tmp_path.glob("out/runs/*")] == [1, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actors": 2}, "need a cluster"),
        ({"cluster": "local", "actors": 9, "envs": 8}, "at most 8"),
    ],
)
def test_impossible_requests_are_refused_before_ray_starts(settings, message):
    with pytest.raises(eddict.UsageError, match=message):
        eddict.train(**settings)
