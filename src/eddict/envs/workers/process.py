"""A process that hosts environments, so that their crashes, output and random state are its own.

It is started as a program of its own rather than through `multiprocessing`, which would run the
user's script again. It ends when its connection closes or its parent dies, and at no other time.
"""

import atexit
import functools
import os
import pickle
import random
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import cv2
import numpy as np

from eddict import user_code
from eddict.errors import UsageError

# What a worker may send between its answers.
ALIVE = b""
STARTING = b"s"  # the next silence may be long
BEAT_SECONDS = 0.25

_parent: Connection | None = None  # None in any process but a worker
_next_beat = 0.0


def beat() -> None:
    """Call it after each call of an environment, so that a slow batch is not taken for a hang."""
    global _next_beat
    if _parent and (now := time.monotonic()) > _next_beat:
        _next_beat = now + BEAT_SECONDS
        _parent.send_bytes(ALIVE)


@contextmanager
def starting() -> Iterator[None]:
    """For building an environment and its first reset, which may download or compile."""
    if _parent:
        _parent.send_bytes(STARTING)
    yield
    if _parent:
        _parent.send_bytes(ALIVE)


def seed_globals(seed: int) -> None:
    """Seeds the global generators, which many environments draw from. Only in a worker."""
    if _parent:
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)


def _receive(connection: Connection) -> Any:
    try:
        return pickle.loads(connection.recv_bytes())
    except (EOFError, ConnectionError):
        raise SystemExit from None


def _clean_up_after(parent: int) -> None:
    """Ends the worker and all that it started, once there is no parent to do so."""
    while os.getppid() == parent:
        time.sleep(0.2)
    time.sleep(0.8)  # one that does not hang is closing its environments
    os.killpg(0, signal.SIGKILL)


def _end_helpers(connection: Connection, worker: int) -> None:
    if os.getpid() == worker and connection.poll():  # closed, perhaps by the parent's death
        os.killpg(0, signal.SIGKILL)


def _outlast_sigterm() -> None:
    """A scheduler signals every process of a job, and the parent needs us to save the run.

    Helper processes must still obey `terminate()`. They would inherit SIG_IGN, and a fork inherits
    a handler too, so the signal is held back until the child has its default again.
    """
    block, unblock = (
        functools.partial(signal.pthread_sigmask, how, [signal.SIGTERM])
        for how in (signal.SIG_BLOCK, signal.SIG_UNBLOCK)
    )
    signal.signal(signal.SIGTERM, lambda *_: None)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=unblock)


def _serve(connection: Connection) -> None:
    """Answers each call of the host with its result, or with a `UsageError`."""
    try:
        seed_globals(0)  # for what modules draw when they are imported
        with cloudpickle.loads(_receive(connection))() as host:
            connection.send_bytes(ALIVE)
            while True:
                method, arguments, keywords = _receive(connection)
                connection.send_bytes(pickle.dumps(getattr(host, method)(*arguments, **keywords)))
    except Exception as error:
        with suppress(ConnectionError):
            failure = UsageError(user_code.blame(error, "the environment"))
            connection.send_bytes(pickle.dumps(failure))


def main() -> None:
    global _parent
    _parent = connection = Connection(int(sys.argv[1]))
    _outlast_sigterm()
    threading.Thread(target=_clean_up_after, args=[int(sys.argv[2])], daemon=True).start()
    cv2.setNumThreads(0)
    if sys.platform == "linux":  # a worker that wakes must not oust the parent that all wait for
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    atexit.register(_end_helpers, connection, os.getpid())  # first, so that it runs last
    _serve(connection)
