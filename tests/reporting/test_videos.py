import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence

import eddict
from eddict.cli import main
from eddict.reporting.video_frames import HEADER, SIDE

OLD_RUN = Path(__file__).parents[1] / "fixtures" / "run_0.1.0"


def frames_of(gif):
    with Image.open(gif) as image:
        return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(image)])


def test_a_gif_shows_the_agent_and_its_path_both_moving(maze_run, tmp_path):
    frames = frames_of(eddict.video(maze_run / "agent", tmp_path / "a.gif", steps=12))
    assert frames.shape == (12, HEADER + SIDE, 2 * SIDE, 3)
    change = np.abs(frames[0].astype(int) - frames[-1])[HEADER:]
    assert min(change[:, :SIDE].max(), change[:, SIDE:].max()) > 100


def test_an_mp4_of_the_first_release_needs_no_ffmpeg_and_may_be_filmed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for steps in (2, 5):
        file = eddict.video(OLD_RUN, tmp_path / "a.mp4", steps=steps)
    reader = cv2.VideoCapture(str(file))
    assert [reader.read()[0] for _ in range(6)] == [True] * 5 + [False]


def test_your_own_environment_must_be_named_again_and_need_not_render(tmp_path):
    small = {"frames": 40, "envs": 2, "eval_episodes": 1, "episode_steps": 3, "workers": 1}
    eddict.train("toys:Line", method="random", out=tmp_path, quiet=True, **small)
    with pytest.raises(eddict.UsageError, match="Name it again"):
        eddict.video(tmp_path)
    assert eddict.video(tmp_path, env="toys:Line", steps=7) == tmp_path / "video.gif"
    assert frames_of(tmp_path / "video.gif").shape == (7, HEADER + SIDE, SIDE, 3)


@pytest.mark.parametrize(
    ("command", "mentions"),
    [
        ("video nowhere", "does not exist"),
        ("video run --out a.avi", ".gif or .mp4"),
        ("video run --out mine.gif", "eddict did not write it"),
        ("video run --steps 0", "steps must be from 1"),
        ("video run --seed -1", "seed must be at least 0"),
        ("video run --env CartPole-v1", "other spaces"),
    ],
)
def test_a_mistake_is_named(command, mentions, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(OLD_RUN, "run")
    Path("mine.gif").write_text("mine")
    assert main(command.split()) == 2
    assert mentions in capsys.readouterr().err


def test_a_window_plays_on_until_it_is_closed(maze_run, monkeypatch):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    with pytest.raises(eddict.UsageError, match="needs a display"):
        eddict.video(maze_run, window=True)

    def pause(_):
        shown.append(pyplot.gca().images[0].get_array().tobytes())
        if len(shown) == 8:
            pyplot.close()

    shown = []
    monkeypatch.setattr(pyplot, "pause", pause)
    monkeypatch.setattr(type(pyplot.figure(1).canvas), "required_interactive_framework", "headless")
    pyplot.close(1)
    assert eddict.video(maze_run, window=True, steps=5) is None
    assert len(set(shown)) == 8
