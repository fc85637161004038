"""A study's runs, side by side on this machine."""

import contextlib
import json
import os
import select
import subprocess
import sys
from collections import deque
from collections.abc import Generator

from eddict.studies.job import Job, Outcome

_SERVE = (
    "import signal; from eddict.training.interrupts import leave; "
    "signal.signal(signal.SIGINT, leave); from eddict.studies.job import serve; serve()"
)
_STOPPING_SECONDS = 10.0


class _Runner:
    """A process that takes one job after another, and so imports and compiles only once.

    It stays in the study's process group, so that Ctrl-Z pauses it too.
    """

    def __init__(self, slot: int, cpus: list[int]) -> None:
        self.slot = slot
        ours, theirs = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, *map(str, [theirs, *cpus])],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,  # whatever an environment prints is no result
            pass_fds=[theirs],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        os.close(theirs)
        self._answers = os.fdopen(ours)

    def fileno(self) -> int:
        return self._answers.fileno()

    def start(self, job: Job) -> None:
        self.job = job
        assert self._process.stdin
        with contextlib.suppress(ConnectionError):  # `answer` will say why
            os.write(self._process.stdin.fileno(), json.dumps(job).encode() + b"\n")

    def answer(self) -> str | None:
        line = self._answers.readline()
        return json.loads(line) if line else f"its process died with status {self._process.wait()}"

    def stop(self) -> None:
        """Asks its run to save and end."""
        self._process.terminate()

    def close(self) -> None:
        self.stop()
        with self._process, self._answers, contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOPPING_SECONDS)


def run_here(jobs: list[Job], slots: int) -> Generator[Outcome, None, None]:
    """Outcomes as they come. Each of the `slots` keeps to cores of its own, where Linux can."""
    cpus = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    waiting = deque(jobs)
    busy: list[_Runner] = []

    def employ(slot: int, runner: _Runner | None = None) -> None:
        job = waiting.popleft()
        share = [cpus[(slot * job.cores + i) % len(cpus)] for i in range(job.cores) if cpus]
        busy.append(runner or _Runner(slot, share))
        busy[-1].start(job)

    try:
        for slot in range(min(slots, len(jobs))):
            employ(slot)
        while busy:
            runner = select.select(busy, [], [])[0][0]
            job, failure = runner.job, runner.answer()
            busy.remove(runner)
            if failure or not waiting:  # what failed may have left the process unsound
                runner.close()
            if waiting:
                employ(runner.slot, None if failure else runner)
            yield job, failure
    finally:
        for runner in busy:
            runner.stop()
        for runner in busy:
            runner.close()
