import pytest
from fabricated import write_run, write_study

from eddict import UsageError
from eddict.reporting.sources import find_runs


def test_a_study_flags_what_failed_has_not_started_or_cannot_be_read(tmp_path):
    write_run(tmp_path / "runs/good", {})
    write_run(tmp_path / "runs/unlisted", {})
    write_run(tmp_path / "runs/broken").config.write_text("env = ")
    names = [f"runs/{name}" for name in ("good", "broken", "later", "crashed")]
    write_study(tmp_path, runs=names, failed={"runs/crashed": "out of memory"})
    sources = find_runs([tmp_path])
    assert (sources.title, [run.name for run in sources.runs]) == ("A study", ["runs/good"])
    later, crashed, broken = sources.problems
    assert later == "runs/later is in the study, but has not started."
    assert crashed == "runs/crashed failed: out of memory"
    assert broken.startswith("runs/broken is left out: cannot read")


def test_a_run_that_is_named_twice_is_read_once(tmp_path):
    run = write_run(tmp_path / "runs/a", {}).path
    (tmp_path / "link").symlink_to(run)
    assert len(find_runs([tmp_path, run, tmp_path / "link"]).runs) == 1


@pytest.mark.parametrize(
    ("file", "text", "mentions"),
    [
        ("notes.txt", "", "holds no run"),
        ("config.toml", 'title = "my blog"', "it has no env"),
        ("summary.json", "{}", "config.toml: No such file"),
        ("study.json", "{", "cannot read"),
        ("study.json", '{"format": 1}', "required field `runs`"),
        ("study.json", '{"format": 1, "runs": "a"}', "Expected `array`"),
        ("study.json", '{"format": 2}', "newer eddict"),
    ],
)
def test_what_is_no_run_is_refused_with_its_cause(tmp_path, file, text, mentions):
    (tmp_path / file).write_text(text)
    with pytest.raises(UsageError, match=mentions):
        find_runs([tmp_path])
