"""The process that steps a share of a pool's environments.

It is started as a program of its own rather than through `multiprocessing`, which would run the
user's script again. It ends when its connection closes or its parent dies, and at no other time.
"""

import json
import mmap
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import cv2
import numpy as np

from eddict.envs import user_code
from eddict.envs.spec import Simulator

# What a slot's `command` can be, besides an action.
IDLE = -1
RESET = -2


@dataclass(frozen=True)
class Assignment:
    """What a worker is told once, at its start."""

    simulator: Simulator
    truth: bool
    slot: np.dtype  # the record that each environment has in shared memory
    memory_fd: int
    groups: list[list[int]]  # this worker's environments in each group


def map_slots(memory_fd: int, slot: np.dtype) -> np.ndarray:
    """[2, N] slots: each environment's present step, and the start of its next episode."""
    return np.frombuffer(mmap.mmap(memory_fd, 0), slot).reshape(2, -1)


class Host:
    """The environments of one worker. A pool calls its public methods."""

    def __init__(self, job: Assignment, cleanup: ExitStack) -> None:
        self._groups = job.groups
        self._slots = map_slots(job.memory_fd, job.slot)
        self._frames = self._slots["frame"]
        self._truths = {name: self._slots["truth"][name] for name in job.slot["truth"].names or ()}
        self._envs: dict[int, Any] = {
            i: cleanup.enter_context(job.simulator.make(truth=job.truth))
            for group in job.groups
            for i in group
        }

    def seed(self, seeds: list[int]) -> None:
        for i in self._envs:
            self._prepare(i, seeds[i])

    def step(self, group: int) -> None:
        now, upcoming = self._slots
        commands, rewards = now["command"].tolist(), now["reward"]
        terminated, truncated = now["terminated"], now["truncated"]
        for i in self._groups[group]:
            command = commands[i]
            if command == RESET:
                if not upcoming["ready"][i]:
                    self._prepare(i)
                now[i], upcoming["ready"][i] = upcoming[i], False
            elif command != IDLE:
                frame, rewards[i], is_over, is_cut, info = self._envs[i].step(command)
                terminated[i], truncated[i] = is_over, is_cut
                self._show(0, i, frame, info)
                if is_over or is_cut:
                    self._prepare(i)  # now, while other work is queued and nobody waits for it

    def save(self) -> dict[str, Any]:
        return {
            str(i): {"rng": json.dumps(env.np_random.bit_generator.state), "own": env.save_state()}
            for i, env in self._envs.items()
        }

    def load(self, states: dict[str, Any]) -> None:
        for i, env in self._envs.items():
            env.np_random.bit_generator.state = json.loads(states[str(i)]["rng"])
            env.load_state(states[str(i)]["own"])

    def _prepare(self, i: int, seed: int | None = None) -> None:
        self._show(1, i, *self._envs[i].reset(seed=seed))
        self._slots["ready"][1, i] = True

    def _show(self, row: int, i: int, frame: np.ndarray, info: dict[str, Any]) -> None:
        self._frames[row, i] = frame.reshape(self._frames.shape[2:])
        for name, column in self._truths.items():
            column[row, i] = info[name]


def _receive(connection: Connection) -> Any:
    try:
        return pickle.loads(connection.recv_bytes())
    except (EOFError, ConnectionError):
        raise SystemExit from None


def _die_with(parent: int) -> None:
    """For a worker that hangs, and so never sees its connection close."""
    while os.getppid() == parent:
        time.sleep(0.5)
    time.sleep(0.5)  # one that does not hang is closing its environments
    os._exit(1)


def main() -> None:
    """Answers each (method, arguments) with its result, or with the text of a failure."""
    # A scheduler signals every process of a job, and the parent needs us to save the run.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=[int(sys.argv[2])], daemon=True).start()
    cv2.setNumThreads(0)
    if sys.platform == "linux":  # a worker that wakes must not oust the parent that all wait for
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    connection = Connection(int(sys.argv[1]))
    try:
        with ExitStack() as cleanup:
            host = Host(cloudpickle.loads(_receive(connection)), cleanup)
            while True:
                method, arguments = _receive(connection)
                connection.send_bytes(pickle.dumps(getattr(host, method)(*arguments)))
    except Exception as error:
        with suppress(ConnectionError):
            connection.send_bytes(pickle.dumps(user_code.blame(error, "the environment")))
