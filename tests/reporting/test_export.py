import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fabricated import write_run, write_seeds, write_study

import eddict
from eddict.cli import main

OLD_RUN = Path(__file__).parents[1] / "fixtures" / "run_0.1.0"


def test_every_figure_and_table_is_a_file_and_no_jax_or_named_code_is_loaded(maze_run, tmp_path):
    run = shutil.copytree(maze_run, tmp_path / "run")
    lines = [{"frames": frames, "return": 1} for frames in (1, 2)]
    write_run(tmp_path / "own", {"return": 1}, lines, env="this:env", method="this:Method")
    script = (
        "import sys; from eddict.cli import main; assert main(['report', 'run', 'own']) == 0;"
        "assert not {'jax', 'this'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=run.parent, timeout=120)
    figures = [f"u_maze-{name}" for name in ("codes", "quartiles", "visits", "norm")]
    figures += ["episodic_coverage", "cumulative_coverage", "return", "control"]
    tables = ("exploration", "codes", "runs")
    assert {file.name for file in (tmp_path / "report-files").iterdir()} >= {
        *(f"{name}.{suffix}" for name in figures for suffix in ("png", "pdf")),
        *(f"{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")),
    }


def test_a_run_of_the_first_release_reports(tmp_path):
    page = eddict.report(OLD_RUN, tmp_path / "old.html").read_text()
    assert page.count('<figure class="chart">') == 2
    assert "Left out where it was measured only once" in page
    assert "The run recorded no random controls" in page
    assert "The predictor is at chance" in page
    assert "Cautions" not in page


def test_equal_studies_give_equal_tables_wherever_and_however_fast_they_ran(tmp_path):
    tables = []
    for name, order in (("here", 1), ("there", -1)):
        runs = [f"{name}{n}" for n in range(3)][::order]
        for seed, run in enumerate(runs):
            figures = {"return": seed**2, "train_seconds": order}
            write_run(tmp_path / name / run, figures, seed=seed)
        write_study(tmp_path / name, runs=sorted(runs))
        assert eddict.report([tmp_path / name]) == tmp_path / name / "report.html"
        tables.append({file.name: file.read_bytes() for file in tmp_path.glob(f"{name}/*/*.csv")})
    assert tables[0] == tables[1]
    assert tables[0].keys() == {"exploration.csv", "runs.csv"}


def test_a_study_reports_before_any_run_has_logged_and_again_later(tmp_path):
    write_study(tmp_path, runs=["runs/run0"])
    assert "has not started" in eddict.report(tmp_path).read_text()
    folder = write_run(tmp_path / "runs/run0")
    folder.metrics.touch()
    assert "has not finished" in eddict.report(tmp_path).read_text()


def test_a_folders_every_entry_can_be_named_after_a_report_on_it(tmp_path):
    write_seeds(tmp_path, [1, 2])
    first = eddict.report(tmp_path)
    assert len(entries := [*tmp_path.iterdir()]) == 4
    assert eddict.report(entries, tmp_path / "again.html").read_bytes() == first.read_bytes()


def test_no_name_becomes_markup_or_leaves_the_folder(maze_run, tmp_path):
    for n, env in enumerate(["../../<script>", "../../<SCRIPT>"]):
        folder = write_run(tmp_path / f"study/<b>{n}", env=env, method="<i>", note="<u>")
        shutil.copy(maze_run / "footage.safetensors", folder.pictures)
    names = {"title": "</title><b>", "about": "<b>", "failed": {"<b>2": "<b>"}}
    write_study(tmp_path / "study", runs=["<b>0", "<b>1"], **names)
    page = eddict.report(tmp_path / "study", tmp_path / "out/page.html").read_text().lower()
    assert page.count("<script>") == 1
    assert not [tag for tag in ("<b>", "<i>", "<u>") if tag in page]
    assert {file.parent for file in tmp_path.rglob("*.png")} == {tmp_path / "out/page-files"}
    assert len(list(tmp_path.rglob("*visits.png"))) == 2


@pytest.mark.parametrize(
    ("command", "mentions"),
    [
        ("report nowhere", "nowhere does not exist"),
        ("report mine.html", "is not a folder"),
        ("report run0 --out mine.html", "eddict did not write it"),
        ("report run0 --out run0/summary.json", "ends in .html"),
        ("report run0 --out mine.html/page.html", "cannot write"),
        ("report run0 --ot page.html", "'--out'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(
    command, mentions, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_seeds(tmp_path, [1])
    (tmp_path / "mine.html").write_text("mine")
    before = set(tmp_path.rglob("*"))
    assert main(command.split()) == 2
    assert mentions in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before
    assert (tmp_path / "mine.html").read_text() == "mine"
