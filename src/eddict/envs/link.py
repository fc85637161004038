"""One worker process, as its parent sees it."""

import contextlib
import multiprocessing
import os
import pickle
import select
import subprocess
import sys
from typing import Any

import cloudpickle

from eddict.envs.worker import Assignment
from eddict.errors import UsageError

_WORKER = "from eddict.envs.worker import main; main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_TICK = 0.25  # seconds


class WorkerLostError(Exception):
    def __init__(self, how: str, hung: bool = False) -> None:
        super().__init__(how)
        self.hung = hung


class Link:
    """Calls are answered in the order that they were made."""

    def __init__(self, job: Assignment) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno()), str(os.getpid())],
                pass_fds=(theirs.fileno(), job.memory_fd),
                stdin=subprocess.DEVNULL,
                env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent, which then stops in good order
            )
        self._answers = select.poll()
        self._answers.register(self._connection, select.POLLIN)
        self.job = job
        self.slowest = 0.0  # of its answers, in seconds
        self._send(cloudpickle.dumps(job))  # also takes lambdas, and a notebook's classes

    def call(self, method: str, *arguments: object) -> None:
        """Starts a method of the worker's `Host`."""
        self._send((method, arguments))

    def answer(self, patience: float) -> Any:
        # Ticks are counted, not read off a clock, so a suspended job is not taken for a hung one.
        waited = 0.0
        while not self._answers.poll(1000 * _TICK):
            if (waited := waited + _TICK) > patience:
                raise WorkerLostError(f"gave no answer for {patience:.0f} s", hung=True)
        self.slowest = max(self.slowest, waited)
        try:
            result = pickle.loads(self._connection.recv_bytes())
        except (EOFError, ConnectionError):
            self.close()
            raise WorkerLostError(f"died with status {self._process.returncode}") from None
        if isinstance(result, str):
            raise UsageError(result)
        return result

    def hang_up(self) -> None:
        self._connection.close()

    def close(self, grace: float = 0.1) -> None:
        """Gives the worker `grace` seconds to close its environments, then ends it."""
        self.hang_up()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        with contextlib.suppress(ConnectionError):  # `answer` will say why
            self._connection.send_bytes(pickle.dumps(message))
