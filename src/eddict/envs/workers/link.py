"""One worker process, as its parent sees it."""

import contextlib
import functools
import multiprocessing
import os
import pickle
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import IO, Any

import cloudpickle

from eddict.envs.workers.process import ALIVE, BEAT_SECONDS, STARTING
from eddict.errors import RunError, UsageError

PATIENCE = 60.0  # seconds of silence after which a worker counts as hung, unless a limit is set
STARTING_PATIENCE = 600.0
CLOSING_SECONDS = 2.0

_WORKER = "from eddict.envs.workers.process import main; main()"
_VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JAX_PLATFORMS": "cpu",  # or an environment that uses JAX would reserve most of the GPU
    "PYTHONHASHSEED": "0",  # it decides the order of a set
    "PYTHONUNBUFFERED": "1",
}

Start = Callable[[], contextlib.AbstractContextManager[Any]]


class WorkerLostError(RunError):
    """A worker has died or hangs."""


class Link:
    """Calls the object that `start` gives in a new worker. Calls are answered in order."""

    def __init__(self, start: Start, timeout: float, fds: Sequence[int] = ()) -> None:
        """A `timeout` of 0 is `PATIENCE`, or four times the longest silence if that is more."""
        job = cloudpickle.dumps(start)  # also takes lambdas, and a notebook's classes
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno()), str(os.getpid())],
                pass_fds=(theirs.fileno(), *fds),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**os.environ, **_VARIABLES, "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent, which then stops in good order
            )
        self._relay = threading.Thread(target=_relay, args=[self._process.stdout], daemon=True)
        self._relay.start()
        self._answers = select.poll()
        self._answers.register(self._connection, select.POLLIN)
        self._timeout, self._longest_silence = timeout, 0.0
        self._is_starting, self._is_closed = True, False
        self._send(job)

    def call(self, method: str, *arguments: object, **keywords: object) -> None:
        self._send((method, arguments, keywords))

    def answer(self) -> Any:
        """Of the oldest call."""
        while (message := self._receive()) in (ALIVE, STARTING):
            self._is_starting = message == STARTING
        if isinstance(result := pickle.loads(message), UsageError):
            raise result
        return result

    def ask(self, method: str, *arguments: object, **keywords: object) -> Any:
        self.call(method, *arguments, **keywords)
        return self.answer()

    def hang_up(self) -> None:
        self._connection.close()

    def close(self, grace: float = 0.1) -> None:
        """Gives the worker `grace` seconds to close its environments, then ends its whole group."""
        if self._is_closed:
            return
        self._is_closed = True
        self.hang_up()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        with contextlib.suppress(ProcessLookupError, PermissionError):  # none is left
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._relay.join(BEAT_SECONDS)

    def _receive(self) -> bytes:
        patience = self._timeout or max(PATIENCE, 4 * self._longest_silence)
        patience = max(patience, STARTING_PATIENCE * self._is_starting)
        # Ticks are counted, not read off a clock, so a suspended job is not taken for a hung one.
        silence = 0.0
        while not self._answers.poll(1000 * BEAT_SECONDS):
            if self._process.poll() is not None:  # a helper of its own keeps the connection open
                raise self._died()
            if (silence := silence + BEAT_SECONDS) > patience + BEAT_SECONDS:
                raise WorkerLostError(
                    f"an environment's worker gave no answer for {patience:g} s (see env_timeout)"
                )
        self._longest_silence = max(self._longest_silence, silence)
        try:
            return self._connection.recv_bytes()
        except (EOFError, ConnectionError):
            raise self._died() from None

    def _died(self) -> WorkerLostError:
        self.close()
        status = self._process.returncode
        cause = f" ({signal.strsignal(-status)})" if status < 0 else ""
        return WorkerLostError(f"an environment's worker died with status {status}{cause}")

    def _send(self, message: object) -> None:
        with contextlib.suppress(ConnectionError):  # `answer` will say why
            self._connection.send_bytes(pickle.dumps(message))


class _Proxy:
    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return functools.partial(self._link.ask, method)


@contextlib.contextmanager
def remote(start: Start, timeout: float) -> Iterator[Any]:
    """The object that `start` gives, in a worker."""
    link = Link(start, timeout)
    try:
        yield _Proxy(link)
    finally:
        link.close(CLOSING_SECONDS)


def call_in_worker[T](function: Callable[[], T], timeout: float) -> T:
    with remote(lambda: contextlib.nullcontext(SimpleNamespace(run=function)), timeout) as proxy:
        return proxy.run()


def _relay(output: IO[bytes]) -> None:
    """What an environment prints is no result, and must not fail when nobody reads it."""
    with output:
        for line in output:
            with contextlib.suppress(OSError, ValueError):
                sys.stderr.write(line.decode(errors="replace"))
