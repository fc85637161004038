import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def first_number(script, folder):
    output = subprocess.check_output([sys.executable, EXAMPLES / script], cwd=folder, text=True)
    return float(re.search(r"-?[\d.]+", output)[0])


def test_own_environment(tmp_path):
    assert first_number("own_environment.py", tmp_path) > 100


def test_reach_goal(tmp_path):
    assert first_number("reach_goal.py", tmp_path) < 0.15


def test_skills_for_sb3(tmp_path):
    pytest.importorskip("stable_baselines3")
    assert first_number("skills_for_sb3.py", tmp_path) > -190
