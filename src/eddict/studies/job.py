"""Carrying out one run of a study, in a process that is set aside for such work."""

import json
import os
import queue
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NamedTuple

from eddict.errors import RunError, UsageError
from eddict.store.folder import STUDY


class Job(NamedTuple):
    name: str
    flags: dict[str, Any]  # of `eddict train`, with `out`
    cores: int


Outcome = tuple[Job, str | None]  # with the reason, if it failed


def carry_out(job: Job) -> str | None:
    """Returns the reason if the run fails."""
    if not (study := Path(job.flags["out"]).parents[1]).joinpath(STUDY).exists():
        return f"it cannot see {study}, which was moved or is not on a shared file system"
    # Before the imports, so that defaults and JAX are fitted to this job's share of the machine.
    os.environ |= {"EDDICT_CORES": str(job.cores), "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    from eddict.training.train import run

    try:
        run(job.flags, file=None, quiet=True)
    except (UsageError, RunError, OSError) as error:
        return str(error)
    except Exception:  # perhaps in a user's method; the other runs go on
        return traceback.format_exc()
    return None


def serve() -> None:
    """Answers each job on standard input with a line on the descriptor given. Both are JSON."""

    def listen() -> None:
        for line in sys.stdin:
            jobs.put(Job(*json.loads(line)))
        os._exit(0)  # the study is over or was killed, and a run loses nothing but time by this

    answers, *cpus = map(int, sys.argv[1:])
    if cpus:
        os.sched_setaffinity(0, cpus)
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    with os.fdopen(answers, "w") as out:
        while True:
            print(json.dumps(carry_out(jobs.get())), file=out, flush=True)
