"""Finished results are never lost, changed unnoticed, or filed under other settings."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from stopping import TINY, interrupt, snapshot

import eddict
from eddict.reporting.cautions import cautions
from eddict.reporting.groups import group_runs
from eddict.reporting.sources import find_runs
from eddict.store.disk import to_json
from eddict.store.folder import RunFolder
from eddict.training.trainer import Trainer

ROUND = 40  # frames
# Nothing is compiled for `random`, and a checkpoint follows every round.
CHEAP = TINY | {"method": "random", "env": "distractor", "checkpoint_minutes": 1e-9, "log_every": 1}
RESULTS = ("config.toml", "summary.json", "agent/agent.json", "agent/weights.safetensors")


class Killed(BaseException):
    """Unlike an error, nothing in the product handles it."""


def results(path):
    folder = RunFolder(path)
    return {name: (folder.results / name).read_bytes() for name in RESULTS}


def reported(path):
    (run,) = find_runs([path]).runs
    return run


def wreck(monkeypatch, path, stage, **settings):
    """Leaves `path` as a kill just before the `stage`th change on disk would. False if too late."""
    calls, copy = itertools.count(), path.with_name("wreck")

    def spy(real):
        def call(*args, **kwargs):
            if next(calls) == stage:
                shutil.copytree(path, copy)
                raise Killed
            return real(*args, **kwargs)

        return call

    try:
        with monkeypatch.context() as patch:
            for name in ("fsync", "replace", "rename"):
                patch.setattr(os, name, spy(getattr(os, name)))
            eddict.train(out=path, **settings)
    except Killed:
        shutil.rmtree(path)  # with whatever was tidied on the way out
        copy.rename(path)
        return True
    return False


@pytest.mark.usefixtures("_no_report")
def test_a_kill_at_any_stage_of_an_extension_leaves_the_old_results_or_the_new(
    tmp_path, monkeypatch
):
    first, longer = tmp_path / "first", CHEAP | {"frames": 2 * ROUND}
    eddict.train(out=first, **CHEAP | {"frames": ROUND})
    seen = set()
    for stage in itertools.count():
        path = shutil.copytree(first, tmp_path / str(stage))
        if not wreck(monkeypatch, path, stage, **longer):
            break
        run = reported(path)
        assert not run.damage
        assert run.settings["frames"] == run.figures["train_frames"] == eddict.load(path).frames
        assert run.frames == 2 * ROUND or results(path) == results(first)
        seen.add(run.frames)
        assert eddict.train(out=path, **longer).frames == 2 * ROUND
        assert json.loads((path / "summary.json").read_bytes())["train_frames"] == 2 * ROUND
    assert seen == {ROUND, 2 * ROUND}


@pytest.mark.usefixtures("_no_report")
@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_events_keeps_each_result_under_its_settings(seed, tmp_path, monkeypatch):
    rng, path, copies = np.random.default_rng(seed), tmp_path / "run", itertools.count()
    eddict.train(out=path, **CHEAP | {"frames": ROUND})
    published, events = results(path), Counter()

    def train(kill):
        nonlocal published
        old = json.loads(published["summary.json"])["train_frames"]
        wanted = {"frames": max(old + ROUND * int(rng.integers(-1, 4)), 1)}
        wanted["seed"] = int(rng.random() < 0.15)
        before = snapshot(path)
        try:
            killed = wreck(monkeypatch, path, rng.integers(40) if kill else -1, **CHEAP | wanted)
        except eddict.UsageError as error:
            cause = "its seed is 0, not 1" if wanted["seed"] else "already trained for longer"
            assert cause in str(error)  # noqa: PT017
            assert snapshot(path) == before
            return
        assert not wanted["seed"]
        if results(path) != published:
            published = results(path)
            assert reported(path).settings["frames"] == wanted["frames"]
        assert killed or reported(path).settings["frames"] == wanted["frames"]

    def damage():
        folder = RunFolder(path)
        files = [folder.metrics, folder.pictures, *(folder.results / name for name in RESULTS[1:])]
        file = files[rng.integers(len(files))]
        if file == folder.metrics and not folder.read_manifest().log.lines:
            return  # it is about to be written again
        good = file.read_bytes()
        file.write_bytes(good[:9] if rng.random() < 0.5 else b"x" * 9 + good[9:])
        before = snapshot(path)
        with pytest.raises(eddict.UsageError, match=f"{file.name} is damaged"):
            eddict.train(out=path, **CHEAP | {"frames": 100 * ROUND})
        assert snapshot(path) == before
        assert file.name in " ".join(reported(path).damage)
        file.write_bytes(good)

    for event in rng.choice(["train", "kill", "kill", "damage", "copy"], 25):
        events[event] += 1
        if event == "copy":
            path = shutil.copytree(path, tmp_path / f"copy{next(copies)}")
        else:
            damage() if event == "damage" else train(kill=event == "kill")
        run = reported(path)
        assert results(path) == published
        assert not run.damage
        assert run.figures["train_frames"] == eddict.load(path).frames
        assert 0 <= run.figures["train_frames"] - run.settings["frames"] < ROUND
        assert (path / f"checkpoints/{eddict.load(path).frames:012d}").exists()
    assert len(events) == 4


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    eddict.train(out=out, **TINY, log_every=200)
    return out


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def again(run, **changes):
    return eddict.train(**{"out": run, "log_every": 200, **TINY, **changes})


def test_a_stopped_extension_keeps_the_results_and_the_checkpoint_behind_them(run):
    before, page = results(run), (run / "report.html").read_bytes()
    interrupt(40, **TINY | {"frames": "100M"}, out=run, log_every=200, checkpoint_minutes=1e-9)
    assert (results(run), (run / "report.html").read_bytes()) == (before, page)
    assert again(run).frames == 2000
    assert "has trained further" in " ".join(cautions(group_runs([reported(run)])))
    for later in RunFolder(run).saved_checkpoints()[1:]:
        shutil.rmtree(later)
    assert again(run, frames=2080).frames == 2080


def test_exports_follow_the_page(run):
    eddict.report(run)
    (run / "agent/mine.txt").write_text("kept")
    again(run, frames=2400)
    assert ",2400," in (run / "report-files/exploration.csv").read_text()
    assert (run / "agent/mine.txt").exists()


def test_zeroed_weights_are_named_wherever_they_are_opened(run):
    file = run / "agent/weights.safetensors"
    data = file.read_bytes()
    file.write_bytes(data[:-100] + bytes(100))
    for use in (eddict.load, again, lambda run: eddict.load(run / "agent")):
        with pytest.raises(eddict.UsageError, match=r"weights\.safetensors is damaged"):
            use(run)
    file.unlink()
    again(run)
    assert file.read_bytes() == data


def test_an_edited_config_files_nothing_under_another_seed(run):
    (run / "config.toml").write_text((run / "config.toml").read_text().replace("d = 0", "d = 5"))
    assert reported(run).seed == 0
    with pytest.raises(eddict.UsageError, match="the run's seed is 0, not 5"):
        again(run)


@pytest.mark.usefixtures("_no_report")
def test_text_that_an_editor_or_git_has_saved_again_is_not_damaged(run):
    for file in (*run.rglob("*.json"), run / "config.toml", run / "metrics.jsonl"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert not reported(run).damage
    assert again(run, frames=2080).frames == 2080


def test_a_checkpoint_of_another_run_is_refused(run, tmp_path):
    interrupt(30, out=tmp_path / "other", **TINY | {"seed": 1, "frames": 4000})
    shutil.copytree(tmp_path / "other/checkpoints", run / "checkpoints", dirs_exist_ok=True)
    with pytest.raises(eddict.UsageError, match="from another run"):
        again(run, frames=4000)


@pytest.mark.usefixtures("_no_report")
def test_a_run_whose_folder_is_renamed_stops_at_once_and_continues_there(tmp_path, monkeypatch):
    def round_with_a_rename(trainer, play=Trainer.round):
        if trainer.rounds == 3:
            (tmp_path / "old").rename(tmp_path / "new")
        return play(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "round", round_with_a_rename)
        with pytest.raises(eddict.RunError, match="was moved"):
            eddict.train(out=tmp_path / "old", **CHEAP)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]
    assert eddict.load(tmp_path / "new").frames == 3 * ROUND
    assert eddict.train(out=tmp_path / "new", **CHEAP).frames == 2000


def test_a_suspension_is_not_spent_as_training_time():
    script = (
        "import time; from eddict.training.stopwatch import Stopwatch; watch = Stopwatch();"
        "time.sleep(1); print(watch.read(), flush=True); input(); print(watch.read())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        before = float(process.stdout.readline())
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(3)
        process.send_signal(signal.SIGCONT)
        after = float(process.communicate(b"\n")[0])
    assert before > 0.9  # waiting for a simulator is training time
    assert after - before < 1.5


def test_a_figure_that_is_not_finite_leaves_valid_json():
    assert to_json({"a": np.nan, "b": [1.0, np.inf]}) == '{"a": null, "b": [1.0, null]}'
