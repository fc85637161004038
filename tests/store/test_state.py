"""A checkpoint's fields have fixed names, whatever the code calls them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from flax.traverse_util import flatten_dict
from stopping import TINY

import eddict
from eddict.reporting.groups import group_runs
from eddict.reporting.run import Run
from eddict.stateful import Stateful, dump, parse
from eddict.store.folder import RunFolder
from eddict.store.manifest import FORMAT

pytestmark = pytest.mark.usefixtures("_no_report")
FIXTURES = Path(__file__).parents[1] / "fixtures"
AS_SAVED = {"workers": 2, "quiet": True}  # each worker has a field


def fields(run):
    saved = parse((RunFolder(run).saved_checkpoints()[-1] / "state.zst").read_bytes())
    return saved["format"], set(flatten_dict(saved["run"], keep_empty_nodes=True, sep="/"))


def test_a_change_of_fields_needs_a_new_format(tmp_path):
    fixture = FIXTURES / f"run_format_{FORMAT}"
    eddict.train(config=fixture / "config.toml", out=tmp_path, **AS_SAVED)
    assert fields(tmp_path) == fields(fixture)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_continues_and_is_then_saved_in_the_newest(version, tmp_path):
    run = shutil.copytree(FIXTURES / f"run_format_{version}", tmp_path / "run")
    agent = eddict.train(config=run / "config.toml", frames=TINY["frames"], out=run, **AS_SAVED)
    assert agent.frames >= TINY["frames"]
    assert fields(run) == fields(FIXTURES / f"run_format_{FORMAT}")


class Old(Stateful):
    saved = {"visits": "_counts", "rng": "_rng"}

    def __init__(self, seed):
        self._rng = np.random.default_rng(seed)
        self._counts = self._rng.random(3)


class New(Stateful):
    saved = {"visits": "table", "rng": "generator"}

    def __init__(self, size):
        self.table, self.generator = np.zeros(size), np.random.default_rng()


def test_attributes_can_be_renamed_but_not_reshaped():
    state = parse(dump((old := Old(5)).state()))
    new = New(3).restore(state)
    assert (new.table.tolist(), new.generator.random()) == (old._counts.tolist(), old._rng.random())
    with pytest.raises(ValueError, match=r"has shape \(3,\), but this run needs \(4,\)"):
        New(4).restore(state)


def test_seeds_of_every_format_are_pooled():
    runs = [Run.read(str(v), FIXTURES / f"run_format_{v}") for v in range(1, FORMAT + 1)]
    assert [group.label for group in group_runs(runs)] == ["eddict"]
