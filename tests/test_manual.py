"""The manual's commands and snippets, run as written but with tiny budgets and networks."""

import argparse
import importlib.util
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import eddict.cli
from eddict.flags import add_run_settings, parse
from eddict.methods import METHODS
from eddict.settings import read
from eddict.training.config import RunSettings
from eddict.training.config_files import gather
from eddict.training.configure import configure

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW = {"quickstart", "training", "resuming", "environments", "studies", "python"}
METHOD_PAGES = [ROOT / "docs/methods.md", ROOT / "docs/baselines.md"]
TINY = {"envs": 4, "batch_size": 2, "width": 8, "eval_episodes": 1}
SHORTER = {
    "study": "--scale 1e-6 --seed 0 --method random --envs 2 --eval-episodes 1",
    "eval": "--episodes 1",
    "video": "--steps 10",
}


def blocks(page):
    """What has a test of its own is left out: Ray's commands, and the example of a method."""
    text = "" if page.stem == "new-method" else page.read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            yield block
        elif "--cluster" not in block:
            lines = (shlex.split(line, comments=True) for line in block.splitlines())
            yield from (words[1:] for words in lines if words[:1] == ["eddict"])


def shrink(given, earlier=None):
    frames = read(RunSettings, given).frames // 5000 or 400
    brief = {"warm_up": 1} if given.get("method") == "scout" else {}
    return configure({**given, **TINY, **brief, "frames": frames}, earlier)


@pytest.mark.usefixtures("_brief_steering")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=pytest.mark.slow if page.stem in SLOW else ())
        for page in PAGES
        if any(blocks(page)) and page not in METHOD_PAGES
    ],
)
def test_a_page_runs(page, request, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "studies", tmp_path / "studies")
    if page.stem == "reports":  # it starts from runs that the reader already has
        for name in ("a", "b", "mz", "study/run"):
            shutil.copytree(request.getfixturevalue("maze_run"), tmp_path / "runs" / name)
    request.getfixturevalue("_no_report")  # only now, since that run is shared and needs its page
    if page.stem in ("README", "resuming"):  # they never use an evaluation's figures
        request.getfixturevalue("_no_evaluation")
    (room,) = (block for block in blocks(ROOT / "docs/quickstart.md") if "# room.py" in block)
    (tmp_path / "room.py").write_text(room, encoding="utf-8")
    (tmp_path / "my_pkg").mkdir()
    (tmp_path / "my_pkg/worlds.py").write_text("from room import Room as make_env")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("eddict.training.train.configure", shrink)

    for block in blocks(page):
        if isinstance(block, str):
            exec(block, {})
        elif "brax/" in str(block):  # a body takes minutes to compile; test_jax.py has a point
            continue
        elif all(map(importlib.util.find_spec, re.findall("minigrid|gymnax", str(block)))):
            assert eddict.cli.main([*block, *SHORTER.get(block[0], "").split()]) == 0, block


def test_every_method_has_a_command_that_is_accepted():
    """To train would compile each method again; tests/methods/ trains them all."""
    named = set()
    for command, *words in (block for page in METHOD_PAGES for block in blocks(page)):
        assert command == "train"
        parser = argparse.ArgumentParser()
        given = parse(parser, words, add_run_settings(parser, words))
        file = given.pop("config")
        named.add(configure(gather(given, file)).run.method)
    assert named == set(METHODS)


def test_the_flags_in_the_prose_exist(capsys):
    for command in ("train --help-all", "study --help", "eval --help", "video --help"):
        with pytest.raises(SystemExit):
            eddict.cli.main(command.split())
    known = {"--only", *re.findall(r"--[\w-]+", capsys.readouterr().out)}  # that of benchmarks/
    for page in PAGES:
        assert set(re.findall(r"`(--[\w-]+)", page.read_text("utf-8"))) <= known, page.name


def test_the_reference_is_current():
    reference = runpy.run_path(ROOT / "docs/reference.py")
    committed = reference["PAGE"].read_text("utf-8")
    assert committed == reference["page"](), "run `python docs/reference.py`"


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert linked >= {page.name for page in PAGES[1:]}


@pytest.mark.slow
@pytest.mark.usefixtures("_no_report", "_no_evaluation")
def test_ppo_trains_and_is_scored_through_the_wrappers(tmp_path, monkeypatch):
    """For one update. Solving the task takes minutes, and is in benchmarks/integration.py."""
    ppo = pytest.importorskip("stable_baselines3").PPO
    monkeypatch.setattr(ppo, "learn", lambda model, _, learn=ppo.learn: learn(model, 1))
    monkeypatch.setattr("eddict.training.train.configure", shrink)
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(ROOT / "examples/bonus_for_sb3.py")
    seen = example["model"].rollout_buffer
    assert seen.observations.shape[-1] == 2 + example["agent"].offset_dim
    assert seen.rewards.std() > 0.5  # the task alone pays -1 at every step
    assert example["mean"] == -200


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = "".join(page.read_text("utf-8").split("```")[::2])
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
