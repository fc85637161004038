import shutil

import pytest
from fabricated import write_run

from eddict.reporting.run import Run


def test_a_run_in_training_is_read_up_to_its_last_whole_line(tmp_path):
    lines = [{"frames": 10, "position_r2": [0.5, None]}, {"frames": 20, "return": float("nan")}]
    folder = write_run(tmp_path / "run", lines=lines)
    with folder.metrics.open("a") as log:
        log.write('{"frames": 30, "ret')
    run = Run.read("run", folder.path)
    assert (run.finished, run.frames, run.damage) == (False, 20, [])
    assert run.curves.keys() == {"frames", "position_r2/0"}


@pytest.mark.parametrize("file", ["summary", "metrics", "codes", "pictures"])
@pytest.mark.parametrize("rubbish", [b"\xff\x00 no\n", b"[1]\n", b"{}\n"])
def test_a_damaged_file_is_named_and_the_others_are_read(maze_run, tmp_path, file, rubbish):
    run = Run.read("run", shutil.copytree(maze_run, tmp_path / "run"))
    path = getattr(run.folder, file)
    path.write_bytes(rubbish)
    run = Run.read("run", run.folder.path)
    parts = [run.figures, run.curves, run.states, run.read_pictures()]
    assert sum(map(bool, parts)) == 3
    assert [damage.split()[0] for damage in run.damage] == [path.name]


def test_a_flipped_bit_in_a_picture_is_noticed(maze_run, tmp_path):
    run = Run.read("run", shutil.copytree(maze_run, tmp_path / "run"))
    run.folder.pictures.write_bytes(run.folder.pictures.read_bytes().replace(b"IDAT", b"IDAU", 1))
    assert run.read_pictures() is None
    assert "checksum" in run.damage[0]
