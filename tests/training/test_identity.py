"""A run is continued and pooled only with the environment that it began with."""

import functools
import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from fabricated import groups_in
from stopping import snapshot
from walks import QUICK, Unseeded, Walk

import eddict
from eddict.cli import main
from eddict.envs.catalog import specify
from eddict.envs.external.arguments import bound_arguments
from eddict.reporting.cautions import cautions
from eddict.store.checksums import LogMark
from eddict.store.folder import RunFolder
from eddict.training import claim
from eddict.training.configure import configure

pytestmark = pytest.mark.usefixtures("_no_report")
SMALL = functools.partial(Walk, size=1)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    eddict.train(SMALL, out=out, **QUICK)
    return out


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (functools.partial(Walk, size=100), r"given \(size=1\), and now \(size=100\)"),
        (functools.partial(Walk, size=1, wall=500), "wall=500"),  # too far for a short trial
        (functools.partial(Walk, size=1, width=3), "had obs as 2 numbers.*now has obs as 3"),
    ],
)
def test_another_environment_under_the_same_label_is_refused(finished, env, message):
    before = snapshot(finished)
    with pytest.raises(eddict.UsageError, match=f"another environment.*{message}"):
        eddict.train(env, out=finished, **QUICK | {"frames": 160})
    assert snapshot(finished) == before


def test_only_seeds_of_one_environment_are_pooled(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "a")
    eddict.train(SMALL, seed=1, out=tmp_path / "b", **QUICK)
    eddict.train(functools.partial(Walk, size=100), seed=2, out=tmp_path / "c", **QUICK)
    assert {group.env: [run.seed for run in group.runs] for group in groups_in(tmp_path)} == {
        "<callable: Walk> (size=1)": [0, 1],
        "<callable: Walk> (size=100)": [2],
    }

    manifest = json.loads((tmp_path / "b/run.json").read_bytes())
    assert manifest["versions"][0].keys() >= {"eddict", "jax", "gymnasium", "walks"}
    manifest["versions"][0]["jax"] = "0.1"
    (tmp_path / "b/run.json").write_text(json.dumps(manifest))
    assert "several versions of jax: 0.1, " in " ".join(cautions(groups_in(tmp_path)))


def test_an_edit_of_the_code_is_noticed(tmp_path, monkeypatch, capsys):
    def train(source):
        Path("mine.py").write_text(f"from walks import Walk\ndef make(): return {source}\n")
        sys.modules.pop("mine", None)
        flags = (f"--{name}={value}" for name, value in QUICK.items())
        return main(["train", "--env=mine:make", "--out=run", *flags]), capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert train("Walk()")[0] == 0
    status, said = train("Walk()  # a comment")
    assert status == 0
    assert "finished. Code has changed since: mine source" in said
    for edit in ("size=1.05", "reward=2", "steps=31"):
        status, said = train(f"Walk({edit})")
        assert status == 2
        assert "the same seed and actions now give other observations or rewards" in said


def test_an_environment_that_ignores_its_seed_can_still_continue():
    first, second = (specify({"env": Unseeded}).identity for _ in range(2))
    assert first.difference(second) is None


def test_closures_and_lambdas_are_told_apart_and_their_text_is_not_recorded():
    def closure(size, key):
        return lambda: Walk(size, key)

    assert bound_arguments(closure(1, "a")) != bound_arguments(closure(1, "b"))
    assert bound_arguments(lambda: Walk(wall=500)) != bound_arguments(lambda: Walk(wall=600))
    assert bound_arguments(lambda: Walk(goal=(1, 2))) != bound_arguments(lambda: Walk(goal=(1, 3)))
    assert "secret" not in bound_arguments(closure(1, "secret"))


@pytest.mark.parametrize("source", ["lambda: Walk(args.size).t", "lambda: Walk(table['size'])"])
def test_only_what_a_factory_uses_of_a_scripts_variables_counts(source):
    def arguments(**values):
        script = {"args": SimpleNamespace(**values), "table": values, "t": values["seed"]}
        return bound_arguments(eval(source, script))

    assert arguments(size=1, seed=0) == arguments(size=1, seed=1) != arguments(size=2, seed=1)


def test_a_run_is_not_continued_under_another_saved_guide(tmp_path):
    guide = shutil.copytree(
        Path(__file__).parents[1] / "fixtures/agent_format_1", tmp_path / "guide"
    )
    settings = {"method": "task_eddict", "guide_agent": str(guide)}
    run = RunFolder(tmp_path)
    claim.begin(run, configure(settings), "id", LogMark())
    assert not claim.is_finished(run, configure(settings), settings)
    data = (guide / "weights.safetensors").read_bytes()
    (guide / "weights.safetensors").write_bytes(data[:-4] + bytes(4))
    with pytest.raises(eddict.UsageError, match="saved guide has changed"):
        claim.is_finished(run, configure(settings), settings)


@pytest.mark.parametrize("is_from_0_3_0", [False, True])
def test_a_run_without_its_config_is_not_continued_as_another(finished, is_from_0_3_0, tmp_path):
    run = shutil.copytree(finished, tmp_path / "run")
    (run / "config.toml").unlink()
    if is_from_0_3_0:
        (run / "run.json").write_text('{"format": 1, "defaults": {}}')
    message = "config.toml is missing" if is_from_0_3_0 else "its seed is 0, not 3"
    with pytest.raises(eddict.UsageError, match=message):
        eddict.train("u_maze", seed=3, out=run, **QUICK)


@pytest.mark.parametrize("inner", ["agent", "checkpoints/mine"])
def test_training_never_hides_an_agent_or_lies_among_checkpoints(finished, inner):
    with pytest.raises(eddict.UsageError, match=r"already has agent\.json|among the checkpoints"):
        eddict.train(out=finished / inner, **QUICK)
