"""Studies, through the command line. Run it when nothing else is running."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import header, main, row, spread

STUDIES = Path(__file__).parents[1] / "studies"
TINY = "--preset fast --scale 1e-5 --seed 0 --eval-episodes 1 --eval-every 0"


def _start(name: str, out: Path, flags: str = "") -> subprocess.Popen:
    words = ["study", STUDIES / f"{name}.toml", "--out", out, "--quiet", *flags.split()]
    return subprocess.Popen([sys.executable, "-m", "eddict", *words], stdout=subprocess.DEVNULL)


def _tables(out: Path) -> dict[str, str]:
    return {path.name: path.read_text() for path in out.glob("report-files/*.csv")}


def mazes() -> None:
    """18 runs of 300k steps, once whole and once killed midway; and the paper's two claims."""
    with tempfile.TemporaryDirectory() as home:
        whole, killed = Path(home, "whole"), Path(home, "killed")
        start = time.perf_counter()
        assert _start("mazes", whole).wait() == 0
        seconds = time.perf_counter() - start
        study = _start("mazes", killed)
        time.sleep(seconds / 2)
        study.kill()
        done = len([*killed.glob("runs/*/summary.json")])
        time.sleep(0.5)
        assert _start("mazes", killed).wait() == 0
        again = time.perf_counter() - start - seconds
        header("Seconds", "Runs done at the kill", "Seconds in two parts", "Same tables")
        row(f"{seconds:.0f}", done, f"{again:.0f}", _tables(whole) == _tables(killed) != {})

        keys = ("mutual_information", "norm_correlation")
        header("Maze", "Method", "Mutual information, nats", "Code norm against distance")
        for maze in ("u_maze", "four_rooms"):
            for method in ("eddict", "eddict_delta"):
                paths = whole.glob(f"runs/{maze}-{method}-seed*/summary.json")
                runs = [json.loads(path.read_bytes()) for path in paths]
                row(maze, f"`{method}`", *(spread([r[key] for r in runs], 2) for key in keys))


def shipped() -> None:
    """Each of the paper's experiments, as small as it goes."""
    header("Study", "Runs", "Figures", "Seconds")
    for path in sorted(STUDIES.glob("*.toml")):
        if 'preset = "paper"' in path.read_text():
            with tempfile.TemporaryDirectory() as home:
                out, start = Path(home), time.perf_counter()
                assert _start(path.stem, out, TINY).wait() == 0
                counts = (len([*out.glob(g)]) for g in ("runs/*/summary.json", "*/*.png"))
                row(path.stem, *counts, f"{time.perf_counter() - start:.0f}")


if __name__ == "__main__":
    main(mazes, shipped)
