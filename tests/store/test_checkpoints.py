import errno
import itertools
import os
import shutil
from contextlib import closing
from pathlib import Path

import jax
import numpy as np
import pytest
from stopping import TINY, interrupt, snapshot, timeless_log, weights

import eddict
from eddict.stateful import dump
from eddict.store.checkpoints import Checkpoints
from eddict.store.folder import RunFolder
from eddict.training.configure import configure
from eddict.training.replay_learner import ReplayLearner
from eddict.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("_no_report")
SMALL = {"envs": 4, "batch_size": 2, "width": 8, "replay_size": 16}


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    out = tmp_path_factory.mktemp("stopped")
    interrupt(5, out=out, **TINY)
    return out


@pytest.fixture
def run(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "run")


@pytest.fixture(scope="module")
def trainer():
    with closing(Trainer(configure(SMALL), 16)) as trainer:
        yield trainer


def play_and_save(trainer, checkpoints):
    trainer.round()
    checkpoints.save(trainer.agent(), trainer.state(), trainer.replays())


def everything(trainer):
    replay = trainer.replays()["own"]
    rows = replay.chunk(range(replay.added - len(replay), replay.added))
    return dump({"state": trainer.state(), "rows": rows})


def test_a_kill_at_any_stage_of_a_save_leaves_a_whole_checkpoint(trainer, tmp_path, monkeypatch):
    def save_until(stage):
        """Copies the folder as it is just before its `stage`th change on disk."""
        calls = itertools.count()

        def spy(real):
            def call(*args, **kwargs):
                if next(calls) == stage:
                    shutil.copytree(folder.path, tmp_path / str(stage))
                return real(*args, **kwargs)

            return call

        with monkeypatch.context() as patch:
            for name in ("fsync", "replace", "rename", "unlink", "rmdir"):
                patch.setattr(os, name, spy(getattr(os, name)))
            play_and_save(trainer, checkpoints)
        return tmp_path / str(stage)

    folder = RunFolder(tmp_path / "run")
    folder.path.mkdir()
    checkpoints = Checkpoints(folder)
    for _ in range(6):
        play_and_save(trainer, checkpoints)
    with closing(Trainer(configure(SMALL), 16)) as other:
        for stage in itertools.count():
            before = everything(trainer)
            if not (wreck := save_until(stage)).exists():
                break
            Checkpoints(RunFolder(wreck)).restore(other.restore, other.replays(), other._config.env)
            assert everything(other) in (before, everything(trainer))
            assert eddict.load(wreck).frames == other.frames
    assert stage > 12


def test_rows_are_written_once_and_dropped_when_no_checkpoint_needs_them(trainer, tmp_path):
    checkpoints, shelf = Checkpoints(RunFolder(tmp_path)), tmp_path / "checkpoints/replay"
    for _ in range(8):
        play_and_save(trainer, checkpoints)
    before = {path: path.stat().st_mtime_ns for path in shelf.iterdir()}
    play_and_save(trainer, checkpoints)
    after = {path: path.stat().st_mtime_ns for path in shelf.iterdir()}
    assert len(after) == 16 / 4 + 1
    assert len(after.items() - before.items()) == 1


@pytest.mark.parametrize("pattern", ["*/state.zst", "replay/*.zst"])
@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"x" + b[-8:]])
def test_a_damaged_file_is_named_and_nothing_is_changed(run, pattern, damage):
    path = max((run / "checkpoints").glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    before = snapshot(run)
    with pytest.raises(eddict.UsageError, match=f"{path.name}: it is damaged"):
        eddict.train(out=run, **TINY)
    assert snapshot(run) == before


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(run, tmp_path, monkeypatch):
    def fsync(fd, real=os.fsync):
        if any(path.stat().st_ino == os.fstat(fd).st_ino for path in run.rglob(".state*")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(fd)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(eddict.RunError, match=r"No space left.*continues at frame 480"):
            eddict.train(out=run, **TINY)
    assert not [*run.rglob("*.partial")]
    with (run / "metrics.jsonl").open("a") as log:
        log.write('{"frames": 5')
    for out in (run, tmp_path / "whole"):
        eddict.train(out=out, **TINY)
    assert (weights(run), timeless_log(run)) == (weights(out), timeless_log(out))


def test_weights_that_are_not_finite_stop_the_run_and_are_never_saved(run, monkeypatch):
    def poison(learner, real=ReplayLearner.catch_up):
        metrics = real(learner)
        spoiled = jax.tree.map(lambda x: x * np.nan, learner.weights)
        learner._state = learner._state._replace(weights=spoiled)
        return metrics

    monkeypatch.setattr(ReplayLearner, "catch_up", poison)
    before = snapshot(Path(run, "checkpoints"))
    with pytest.raises(eddict.RunError, match="not finite"):
        eddict.train(out=run, **TINY)
    assert snapshot(Path(run, "checkpoints")) == before
