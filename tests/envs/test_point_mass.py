import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from stopping import TINY

import eddict
from eddict.store.folder import RunFolder

pytestmark = pytest.mark.usefixtures("_no_report", "_brief_steering")

needs_mujoco = pytest.mark.skipif(not importlib.util.find_spec("mujoco"), reason="an extra")


def push(env, force, steps=100):
    return [env.step(np.float32(force)) for _ in range(steps)][-1]


@needs_mujoco
def test_the_wall_blocks_and_the_top_is_open():
    env = eddict.make_env("point_mass")
    for force, end in [((1, 0), (0.37, 0)), ((0, -1), (0, -0.37)), ((0, 1), (0, 0.92))]:
        env.reset(seed=0)
        np.testing.assert_allclose(push(env, force)[4]["position"], end, atol=0.02)


@needs_mujoco
def test_the_picture_shows_the_mass_and_a_target_that_moves_between_episodes():
    env, targets = eddict.make_env("point_mass"), set()
    for seed in range(3):
        env.reset(seed=seed)
        picture, *_, info = push(env, (-1, 0), steps=10)
        red, green, blue = np.moveaxis(picture > 170, -1, 0)
        for name, mask in [("position", red & green & ~blue), ("distractor", red & ~green)]:
            row, column = np.argwhere(mask).mean(0) / (len(picture) - 1)
            np.testing.assert_allclose(info[name], (2 * column - 1, 1 - 2 * row), atol=0.06)
        targets.add(tuple(info["distractor"]))
    assert len(targets) == 3


@needs_mujoco
def test_it_is_evaluated_against_the_target(tmp_path):
    eddict.train("point_mass", **TINY | {"frames": 800}, out=tmp_path)
    assert len(RunFolder(tmp_path).read_summary()["distractor_r2"]) == 2


def test_a_missing_extra_is_named():
    script = "import sys, eddict; sys.modules['mujoco'] = None; eddict.make_env('point_mass')"
    assert b"eddict[mujoco]" in subprocess.run([sys.executable, "-c", script], stderr=-1).stderr
