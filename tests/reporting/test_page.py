import base64
import json
import os
import re
import shutil
import subprocess

import pytest

from eddict.store.folder import RunFolder
from eddict.store.pictures import Pictures

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Points at one code and presses a key, as a reader would, then leaves what it saw in the title.
READER = """<script>
addEventListener("load", () => {
  const broken = [...document.images].filter((image) => !image.naturalWidth).length;
  const svg = document.querySelector(".pointer svg");
  const box = svg.querySelectorAll("[data-frame]")[123].getBoundingClientRect();
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const code = () => document.querySelector("output").textContent.match(/-?[\\d.]+/g).map(Number);
  svg.dispatchEvent(new PointerEvent("pointermove", at));
  const seen = { broken, frame: document.querySelector(".pointer img").src, code: code() };
  const key = seen.code[1] < 0 ? "ArrowUp" : "ArrowDown";
  svg.dispatchEvent(new KeyboardEvent("keydown", { key }));
  document.title = JSON.stringify({ ...seen, next: code() });
});
</script>"""


def test_training_writes_one_page_that_refers_to_nothing_outside(maze_run):
    assert [file.name for file in maze_run.glob("report*")] == ["report.html"]
    links = re.findall(r'(?:src|href)="(data:|#|.*?")', RunFolder(maze_run).report.read_text())
    assert set(links) == {"data:", "#"}


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_pointing_at_a_code_shows_its_frame_in_a_browser_with_no_network(maze_run, tmp_path):
    folder, page = RunFolder(maze_run), tmp_path / "page.html"
    page.write_bytes(folder.report.read_bytes() + READER.encode())
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["--no-proxy-server", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = [CHROMIUM, *flags, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(re.search("<title>(.*?)</title>", dom)[1])
    pictures = Pictures.read(folder.pictures)
    assert seen["broken"] == 0
    assert (
        seen["frame"] == f"data:image/png;base64,{base64.b64encode(pictures.frames[123]).decode()}"
    )
    assert seen["code"] == pytest.approx(pictures.codes[123], abs=0.006)
    assert (seen["next"][1] > seen["code"][1]) == (seen["code"][1] < 0)
