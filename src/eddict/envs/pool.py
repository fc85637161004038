"""Many environments, stepped by worker processes through shared memory.

The environments form two groups. While the workers step one, the caller chooses actions for the
other, so neither side waits.
"""

import contextlib
import mmap
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection

import cloudpickle
import numpy as np

from eddict.envs.spec import EnvSpec, Simulator
from eddict.envs.worker import Assignment
from eddict.errors import RunError, UsageError

_WORKER = "from eddict.envs.worker import main; main()"
_CLOSING_SECONDS = 2.0
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def _slot(spec: EnvSpec, simulator: Simulator, truth: bool) -> np.dtype:
    truths = [
        ("cells", np.int64, (spec.action_repeat,)),
        ("position", np.float32, (simulator.position_size,)),
    ]
    return np.dtype(
        [
            ("frame", spec.spaces.dtype, spec.spaces.frame_shape),
            ("truth", truths if truth else []),
            ("command", np.int32),
            ("reward", np.float32),
            ("terminated", np.bool_),
            ("truncated", np.bool_),
        ],
        align=True,
    )


class Pool:
    """`send` a group its commands, do something else, then `wait` for its slots."""

    def __init__(self, spec: EnvSpec, seeds: list[int], workers: int, truth: bool) -> None:
        simulator = spec.source
        assert isinstance(simulator, Simulator)
        n = len(seeds)
        middle = (n + 1) // 2
        self.groups = [slice(0, middle), slice(middle, n)][:n]
        self.truth = truth and simulator.position_size > 0
        self._workers: list[tuple[subprocess.Popen[bytes], Connection]] = []
        slot = _slot(spec, simulator, self.truth)
        workers = min(workers, n)
        with tempfile.TemporaryFile() as memory:
            fd = memory.fileno()
            memory.truncate(n * slot.itemsize)
            self._slots = np.frombuffer(mmap.mmap(fd, 0), slot)
            for rank in range(workers):
                share = [[i for i in range(n)[g] if i % workers == rank] for g in self.groups]
                self._start(Assignment(simulator, self.truth, slot, fd, seeds, share))
        try:
            self.wait(0)
        except BaseException:
            self.close()
            raise

    def _start(self, job: Assignment) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno())],
                pass_fds=(theirs.fileno(), job.memory_fd),
                stdin=subprocess.DEVNULL,
                env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent, which then stops in good order
            )
        self._workers.append((process, ours))
        ours.send_bytes(cloudpickle.dumps(job))  # also takes lambdas, and a notebook's classes

    def send(self, group: int, commands: np.ndarray) -> None:
        """Starts one command in each environment of the group: an action, `IDLE` or `RESET`."""
        self._slots["command"][self.groups[group]] = commands
        for process, connection in self._workers:
            try:
                connection.send_bytes(bytes([group]))
            except ConnectionError:
                _confirm(process, connection)  # raises, with the worker's last words

    def wait(self, group: int) -> np.ndarray:
        """The group's slots, valid until its next `send`. Wait for groups in the order sent."""
        for process, connection in self._workers:
            _confirm(process, connection)
        return self._slots[self.groups[group]]

    def close(self) -> None:
        """Gives the workers a moment to close their environments, then ends them."""
        for _, connection in self._workers:
            connection.close()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for process, _ in self._workers:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
            process.kill()
            process.wait()


def _confirm(process: "subprocess.Popen[bytes]", connection: Connection) -> None:
    try:
        failure = connection.recv_bytes()
    except (EOFError, ConnectionError):
        raise RunError(f"an environment worker died with status {process.wait()}") from None
    if failure:
        raise UsageError(failure.decode())
