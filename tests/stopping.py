"""Ways of stopping a run, and of comparing what comes of it."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

import eddict
from eddict.store.folder import RunFolder
from eddict.training.trainer import Trainer

TINY = {"frames": 2000, "envs": 4, "batch_size": 2, "width": 8, "eval_episodes": 1, "quiet": True}
CLOCK_KEYS = {"seconds", "frames_per_second"}


def weights(run):
    return (run / "agent/weights.safetensors").read_bytes()


def timeless_log(run):
    lines = RunFolder(run).read_metrics()
    return [{key: line[key] for key in line.keys() - CLOCK_KEYS} for line in lines]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def interrupt(rounds, **settings):
    """Trains until a Ctrl-C arrives in the round after `rounds`."""

    def round_with_ctrl_c(trainer, play=Trainer.round):
        if trainer.rounds == rounds:
            signal.raise_signal(signal.SIGINT)
        return play(trainer)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Trainer, "round", round_with_ctrl_c)
        eddict.train(**settings)


def launch(*words):
    command = [sys.executable, "-m", "eddict", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
