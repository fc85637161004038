import base64
import re
import shutil
from pathlib import Path

import pytest
from browser import CHROMIUM, VIEWS, browser
from fabricated import RECORDED, write_run

from eddict.reporting.contents import compose
from eddict.reporting.page import render
from eddict.reporting.sources import find_runs
from eddict.store.folder import RunFolder
from eddict.store.pictures import Pictures

AUDIT = Path(__file__).with_name("audit.js").read_text()
UNFOLD = 'for (const folded of document.querySelectorAll("details")) folded.open = {}'
# Points at one code and presses a key, as a reader would.
READER = """(() => {
  const svg = document.querySelector(".pointer svg");
  const box = svg.querySelectorAll("[data-frame]")[123].getBoundingClientRect();
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const code = () => document.querySelector("output").textContent.match(/-?[\\d.]+/g).map(Number);
  svg.dispatchEvent(new PointerEvent("pointermove", at));
  const seen = { frame: document.querySelector(".pointer img").src, code: code() };
  const key = seen.code[1] < 0 ? "ArrowUp" : "ArrowDown";
  svg.dispatchEvent(new KeyboardEvent("keydown", { key }));
  return { ...seen, next: code() };
})()"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with browser(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def page_of(runs, folder):
    (page := folder / "page.html").write_bytes(render(compose(find_runs([runs]))))
    return page


def assert_legible(tab, page):
    tab.open(page)
    for view in VIEWS:
        tab.view(view)
        tab.run(UNFOLD.format("false" if view == "a4" else "true"))  # paper cannot be clicked
        found = tab.run(AUDIT)
        assert found["problems"] == [], view
        assert found["texts"] > 100
        assert found["isDark"] == (view == "dark")


def test_training_writes_one_page_that_refers_to_nothing_outside(maze_run):
    assert [file.name for file in maze_run.glob("report*")] == ["report.html"]
    links = re.findall(r'(?:src|href)="(data:|#|.*?")', RunFolder(maze_run).report.read_text())
    assert set(links) == {"data:", "#"}


def test_the_page_opens_with_its_verdict_and_explains_its_words(maze_run):
    page = RunFolder(maze_run).report.read_text("utf-8")
    first = page.split("<h2")[1]
    assert first.index("Training worked") < first.index('class="bars"')
    assert {"Random controls", "Code", "Option", "Distractor"} <= {*re.findall("<dt>(.*?)<", first)}
    assert "The yellow dot is the agent" in page


def test_the_mazes_page_is_legible_everywhere(tab, maze_run):
    assert_legible(tab, RunFolder(maze_run).report)


@pytest.mark.parametrize("runs", ["atari_ram", "atari_pixels", "pose", "no_position", "study"])
def test_a_page_is_legible_everywhere(tab, runs, tmp_path):
    assert_legible(tab, page_of(RECORDED / runs, tmp_path))


def test_long_names_wide_intervals_and_many_cautions_are_legible(tab, tmp_path):
    for n in range(4):
        figures = dict.fromkeys(("episodic_coverage", "lifetime_coverage", "return"), -9999 * n)
        lines = [{"frames": frames, "return": -1234.5 * frames} for frames in (1, 2)]
        names = {"env": "an_environment" * 5, "method": "a_method" * 9 + "ab"[n // 2]}
        write_run(tmp_path / f"runs/{n}", figures, lines, seed=n, **names)
    for n in range(30):
        shutil.copytree(tmp_path / "runs/0", tmp_path / f"runs/copy_{'of_' * 30}{n}")
    assert_legible(tab, page_of(tmp_path / "runs", tmp_path))


def test_the_audit_sees_small_clipped_faint_and_folded_text(tab, maze_run):
    tab.open(RunFolder(maze_run).report)
    tab.view("phone")
    spoilers = ".panel svg { width: 50% } .card { height: 9px; overflow: auto } h1 { color: #ddd }"
    tab.run(f"document.querySelector('style').append('{spoilers}')")
    kinds = {problem.split(":")[0].split()[-1] for problem in tab.run(AUDIT)["problems"]}
    assert kinds == {"px", "clipped", "faint", "hidden"}


def test_pointing_at_a_code_shows_its_frame_in_a_browser_with_no_network(tab, maze_run):
    folder = RunFolder(maze_run)
    tab.open(folder.report)
    tab.view("desktop")
    seen, pictures = tab.run(READER), Pictures.read(folder.pictures)
    assert (
        seen["frame"] == f"data:image/png;base64,{base64.b64encode(pictures.frames[123]).decode()}"
    )
    assert seen["code"] == pytest.approx(pictures.codes[123], abs=0.006)
    assert (seen["next"][1] > seen["code"][1]) == (seen["code"][1] < 0)


def test_a_swipe_on_the_map_scrolls_the_page(tab, maze_run):
    tab.view("phone")
    tab.open(RunFolder(maze_run).report)
    before = tab.run('document.querySelector(".pointer svg").scrollIntoView(); scrollY')
    for kind, y in [("touchStart", 150), *(("touchMove", y) for y in range(130, 0, -20))]:
        tab.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": 100, "y": y}])
    tab.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    assert tab.run("scrollY") > before + 20
