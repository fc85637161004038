"""Runs that 0.3.0 saved as `eddict` or `task_eddict`, with a survey and without."""

import shutil
from pathlib import Path

import pytest
from fabricated import groups_in
from stopping import snapshot, timeless_log

import eddict
from eddict.store import migrations
from eddict.store.folder import RunFolder
from eddict.studies.study import Study
from eddict.training import presets
from eddict.training.config_files import gather
from eddict.training.configure import configure

pytestmark = pytest.mark.usefixtures("_no_report", "_brief_steering")
RUNS = Path(__file__).parents[1] / "fixtures/run_0.3.0"
COMMAND = {"obs": "ram", "width": 4, "batch_size": 2, "log_every": 100, "eval_episodes": 1}
TRAIN = {"env": "ms_pacman", "envs": 2, "frames": 1280, "quiet": True, **COMMAND}


def test_they_load_and_are_reported_as_what_they_ran():
    folders = ("survey", "survey/agent", "no_survey", "guided", "guided/guide")
    loaded = [eddict.load(RUNS / folder).method for folder in folders]
    assert loaded == ["scout", "scout", "eddict", "task_eddict", "scout"]
    eddict_, scout, guided = groups_in(RUNS)
    assert (eddict_.label, scout.label, guided.label) == ("eddict", "scout", "task_eddict")
    assert [run.name for run in scout.runs] == ["survey"]
    assert guided.settings["guide_method"] == "scout"


def test_an_agent_without_a_survey_evaluates_as_it_did():
    figures = eddict.load(RUNS / "no_survey").evaluate(1).figures()
    saved = RunFolder(RUNS / "no_survey").read_summary()
    assert figures["episodic_coverage"] == saved["episodic_coverage"]


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("survey", {"method": "scout", "warm_up": 20}),
        ("no_survey", {}),
        ("guided", {"method": "task_eddict", "warm_up": 20}),
    ],
)
def test_they_continue_with_the_settings_that_they_began_with(name, own, tmp_path, monkeypatch):
    monkeypatch.setitem(presets.FAST["atari", "ram"], "learning_rate", 0.5)
    run = RunFolder(shutil.copytree(RUNS / name, tmp_path / "run"))
    config, log, files = run.read_config(), timeless_log(run.path), snapshot(run.path)
    eddict.train(**TRAIN, **own, out=run.path)
    assert files.items() <= snapshot(run.path).items()

    longer = TRAIN | own | {"frames": 2560}
    assert eddict.train(**longer, out=run.path).frames == 2560
    assert timeless_log(run.path)[: len(log) - 1] == log[:-1]
    assert (config | {"frames": 2560, "workers": 0}).items() <= run.read_config().items()
    assert "episodic_coverage" in run.read_summary()
    files = snapshot(run.path)
    assert eddict.train(**longer, out=run.path).method == config["method"]  # now in today's form
    assert snapshot(run.path) == files
    if name == "guided":
        assert eddict.load(run.guide).method == "scout"


@pytest.mark.parametrize(
    ("old", "words"),
    [
        ({}, "give --method scout"),
        ({"method": "eddict", "frames": 2560}, "give --method scout"),
        ({"warm_up": 20}, "warm_up is a setting of scout"),
    ],
)
def test_an_old_command_names_scout_and_changes_nothing(old, words, tmp_path):
    run = shutil.copytree(RUNS / "survey", tmp_path / "run")
    with pytest.raises(eddict.UsageError, match=words):
        eddict.train(**TRAIN | old, out=run)
    assert [*snapshot(run).values()] == [*snapshot(RUNS / "survey").values()]


@pytest.mark.parametrize(
    ("name", "trained"),
    [("survey", ["scout"]), ("no_survey", ["eddict"]), ("guided", ["task_eddict", "scout"])],
)
def test_their_config_files_and_copies_describe_the_same_run(name, trained, tmp_path):
    own = RUNS / name / "config.toml"
    for file in (own, shutil.copy(own, tmp_path / "copy.toml")):
        config = configure(gather({}, file))
        assert [each.run.method for each in config.trained] == trained
        assert config.trained[-1].method.option_discount_rate == 0.2


def test_a_file_written_by_hand_is_not_given_another_method(tmp_path):
    (tmp_path / "mine.toml").write_text('method = "eddict"\nsurvey = 20')
    with pytest.raises(eddict.UsageError, match="warm_up is a setting of scout"):
        configure(gather({}, tmp_path / "mine.toml"))


def test_a_study_finds_its_runs_under_their_old_names(tmp_path):
    shutil.copytree(RUNS / "survey", tmp_path / "study/runs/ms_pacman-eddict-seed0")
    file = tmp_path / "study.toml"
    file.write_text('envs = ["ms_pacman"]\nmethods = ["scout"]\nseeds = [0, 1]')
    flags = COMMAND | {"envs": 2, "frames": 1280, "warm_up": 20}
    study = Study.open(file, tmp_path / "study", 1.0, 1, flags)
    assert study.design.runs[0].name == "ms_pacman-eddict-seed0"
    assert [run.name for run in study.unfinished()] == ["ms_pacman-scout-seed1"]


def test_only_a_folder_that_holds_scout_stands_for_it():
    name, old = (
        "hero-scout-egocentric=false-123abc-seed0",
        "hero-eddict-senses=false-b1e4d5-seed0",
    )
    assert migrations.study_folder(name, {old: "scout"}) == old
    assert migrations.study_folder(name, {old: "eddict"}) == name
    assert migrations.study_folder(name, {old: "scout", name: "scout"}) == name


def test_a_study_gives_scouts_settings_to_a_guide_that_is_scout(tmp_path):
    file = tmp_path / "study.toml"
    axes = 'envs = ["u_maze"]\nmethods = ["task_eddict"]\nseeds = [0]\n'
    file.write_text(axes + 'guide_method = "scout"\nsurvey = 7\nslowness = 1')
    [run] = Study.open(file, tmp_path / "study", 1.0, 1, {}).design.runs
    assert run.variant.guide.method.warm_up == 7
