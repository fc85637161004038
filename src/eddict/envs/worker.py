"""The process that steps a share of a pool's environments.

It is started as a program of its own rather than through `multiprocessing`, which would run the
user's script again. It ends when its connection closes, so it cannot outlive its parent.
"""

import mmap
import os
import sys
import traceback
from dataclasses import dataclass
from multiprocessing.connection import Connection

import cv2
import numpy as np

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
    seeds: list[int]  # of all the pool's environments
    groups: list[list[int]]  # this worker's environments in each group


def serve(connection: Connection, job: Assignment) -> None:
    """Carries out the commands of a group whenever its number arrives.

    It answers with an empty message once it is ready, and after each group.
    """
    slots = np.frombuffer(mmap.mmap(job.memory_fd, 0), job.slot)
    commands, frames = slots["command"], slots["frame"]
    rewards, terminated, truncated = slots["reward"], slots["terminated"], slots["truncated"]
    reported = {
        name: slots["truth"][name]
        for name in job.slot["truth"].names or ()
        if slots["truth"][name].size
    }
    envs = {i: job.simulator.make(truth=job.truth) for group in job.groups for i in group}
    unused_seeds = dict(enumerate(job.seeds))
    connection.send_bytes(b"")
    while True:
        for i in job.groups[connection.recv_bytes()[0]]:
            command = int(commands[i])
            if command == IDLE:
                continue
            if command == RESET:
                frames[i], info = envs[i].reset(seed=unused_seeds.pop(i, None))
                terminated[i] = truncated[i] = False
            else:
                frames[i], rewards[i], terminated[i], truncated[i], info = envs[i].step(command)
            for name, column in reported.items():
                column[i] = info[name]
        connection.send_bytes(b"")


def main() -> None:
    # The learner cannot be split over cores and emulators can, so it goes first when they compete.
    os.nice(5)
    cv2.setNumThreads(0)
    connection = Connection(int(sys.argv[1]))
    try:
        serve(connection, connection.recv())
    except (EOFError, ConnectionError):
        pass
    except Exception:
        connection.send_bytes(traceback.format_exc().encode())
