"""The process that steps a share of a pool's environments.

It is started as a program of its own rather than through `multiprocessing`, which would run the
user's script again. It ends when its connection closes, so it cannot outlive its parent.
"""

import mmap
import sys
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
    seeds: list[int]  # of all the pool's environments
    groups: list[list[int]]  # this worker's environments in each group


def _receive(connection: Connection) -> bytes:
    try:
        return connection.recv_bytes()
    except (EOFError, ConnectionError):
        raise SystemExit from None


def serve(connection: Connection, job: Assignment, cleanup: ExitStack) -> None:
    """Carries out the commands of a group whenever its number arrives.

    It answers with an empty message once it is ready, and after each group.
    """
    slots = np.frombuffer(mmap.mmap(job.memory_fd, 0), job.slot)
    commands, frames = slots["command"], slots["frame"]
    rewards, terminated, truncated = slots["reward"], slots["terminated"], slots["truncated"]
    reported = {name: slots["truth"][name] for name in job.slot["truth"].names or ()}
    envs = {
        i: cleanup.enter_context(job.simulator.make(truth=job.truth))
        for group in job.groups
        for i in group
    }
    unused_seeds = dict(enumerate(job.seeds))
    starts: dict[int, tuple[Any, dict[str, Any]]] = {}  # of the next episodes
    connection.send_bytes(b"")
    while True:
        for i in job.groups[_receive(connection)[0]]:
            command = int(commands[i])
            if command == IDLE:
                continue
            if command == RESET:
                seed = unused_seeds.pop(i, None)
                frame, info = starts.pop(i) if i in starts else envs[i].reset(seed=seed)
                terminated[i] = truncated[i] = False
            else:
                frame, rewards[i], terminated[i], truncated[i], info = envs[i].step(command)
            frames[i] = frame.reshape(frames.shape[1:])
            for name, column in reported.items():
                column[i] = info[name]
            if terminated[i] or truncated[i]:
                # Now, while other work is queued, rather than when every worker would wait for it.
                starts[i] = envs[i].reset()
        connection.send_bytes(b"")


def main() -> None:
    cv2.setNumThreads(0)
    connection = Connection(int(sys.argv[1]))
    try:
        with ExitStack() as cleanup:
            serve(connection, cloudpickle.loads(_receive(connection)), cleanup)
    except Exception as error:
        with suppress(ConnectionError):
            connection.send_bytes(user_code.blame(error, "the environment").encode())
