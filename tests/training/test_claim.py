import json
import shutil
import subprocess
import sys

import pytest
from stopping import TINY, snapshot

import eddict

pytestmark = pytest.mark.usefixtures("_no_report")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    eddict.train(out=out, learning_rate=0.01, **TINY)
    return out


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def again(run, **changes):
    return eddict.train(**{"out": run, "learning_rate": 0.01, **TINY, **changes})


def test_a_finished_run_is_left_alone_wherever_it_is_asked_for(run):
    before = snapshot(run)
    assert again(run, workers=7, checkpoint_minutes=3).frames == 2000
    assert snapshot(run) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 2}, "its seed is 0, not 2"),
        ({"method": "rnd"}, "its method is 'eddict', not 'rnd'"),
        ({"env": "pong"}, "is .*, not"),
        ({"learning_rate": None}, "its learning_rate is 0.01, not 0.002"),
        ({"frames": 1000}, "its frames is 2000, not 1000. It has already trained for longer"),
    ],
)
def test_another_run_is_refused_by_name(run, changes, message):
    before = snapshot(run)
    with pytest.raises(eddict.UsageError, match=message):
        again(run, **changes)
    assert snapshot(run) == before


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(eddict.UsageError, match=r"already has report\.html"):
        eddict.train(out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_lock_keeps_others_out_only_while_its_holder_lives(run):
    hold = (
        "import contextlib, pathlib, sys; from eddict.training import claim; "
        "claim.lock(pathlib.Path(sys.argv[1]), stack := contextlib.ExitStack()); "
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, run], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(eddict.UsageError, match="another process"):
            again(run, frames=2400)
        holder.kill()
    assert again(run, frames=2400).frames == 2400


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 99}', "needs a newer eddict"), ('{"form', "run.json")]
)
def test_a_newer_or_damaged_folder_is_refused(run, text, message):
    (run / "run.json").write_text(text)
    for use in (again, eddict.load):
        with pytest.raises(eddict.UsageError, match=message):
            use(run)


def test_a_folder_cannot_name_code_or_a_cluster(run):
    manifest = json.loads((run / "run.json").read_text())
    manifest["defaults"] |= {"env": "no_such:a", "method": "no_such:B", "cluster": "no such"}
    (run / "run.json").write_text(json.dumps(manifest))
    assert again(run, frames=2080).frames == 2080

    config = run / "config.toml"
    config.write_text(config.read_text().replace('cluster = ""', 'cluster = "no such"'))
    with pytest.raises(eddict.UsageError, match="Name it again"):
        eddict.train(config=config)
