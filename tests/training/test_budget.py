import re

import pytest

from eddict import UsageError, machine
from eddict.training import budget
from eddict.training.configure import configure

PAPER = {"env": "hero", "preset": "paper"}


@pytest.fixture(autouse=True)
def _a_laptop(monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 16e9)
    monkeypatch.setattr(machine, "has_accelerator", lambda: False)
    monkeypatch.setattr(machine, "accelerator_memory", lambda: 0)


def test_the_papers_replay_is_refused_only_if_the_run_would_fill_too_much_of_it():
    assert budget.fit(configure({**PAPER, "frames": "1M"}))[1] >= 1e6 / 80
    assert budget.fit(configure({**PAPER, "minutes": 10}))[1] > 0
    long = {**PAPER, "frames": "10B"}
    with pytest.raises(UsageError, match="would fill") as refusal:
        budget.fit(configure({**long, "replay_size": "50M"}))
    offer = int(re.findall(r"\d+", str(refusal.value))[-1])
    assert budget.fit(configure({**long, "replay_size": offer}))[1] == offer


def test_the_papers_replay_fits_a_machine_of_128_gb(monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 120e9)
    assert budget.fit(configure({**PAPER, "frames": "1B"}))[1] == 10**6


def test_a_gpu_gets_bfloat16_and_the_replay_if_it_fits(monkeypatch):
    monkeypatch.setattr(machine, "has_accelerator", lambda: True)
    monkeypatch.setattr(machine, "accelerator_memory", lambda: 40e9)
    small = budget.fit(configure({"env": "hero"}))[0].values()
    assert (small["precision"], small["replay_on"]) == ("bfloat16", "device")
    assert budget.fit(configure(PAPER))[0].update.replay_on == "host"
