import re

import pytest

from eddict import UsageError, machine
from eddict.runs import budget
from eddict.runs.config import configure

PAPER = {"env": "hero", "preset": "paper"}


@pytest.fixture(autouse=True)
def _a_laptop(monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 16e9)
    monkeypatch.setattr(machine, "has_accelerator", lambda: False)
    monkeypatch.setattr(machine, "accelerator_memory", lambda: 0)


def test_the_papers_replay_is_refused_only_if_the_run_would_fill_too_much_of_it():
    assert budget.fit(configure({**PAPER, "frames": "1M"}))[1] >= 1e6 / 80
    assert budget.fit(configure({**PAPER, "minutes": 10}))[1] > 0
    with pytest.raises(UsageError, match="would fill 169") as refusal:
        budget.fit(configure({**PAPER, "frames": "1B"}))
    offer = int(re.findall(r"\d+", str(refusal.value))[-1])
    assert budget.fit(configure({**PAPER, "frames": "1B", "replay_size": offer}))[1] == offer


def test_a_gpu_gets_bfloat16_and_the_replay_if_it_fits(monkeypatch):
    monkeypatch.setattr(machine, "has_accelerator", lambda: True)
    monkeypatch.setattr(machine, "accelerator_memory", lambda: 40e9)
    small = budget.fit(configure({"env": "hero"}))[0].values()
    assert (small["precision"], small["replay_on"]) == ("bfloat16", "device")
    assert budget.fit(configure(PAPER))[0].learner.replay_on == "host"
