"""Carrying out a study: what is left to run, where it runs, and the report."""

import os
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eddict import machine
from eddict.errors import RunError, UsageError
from eddict.reporting.destination import StrPath
from eddict.reporting.export import report
from eddict.settings import read
from eddict.store import migrations
from eddict.store.folder import RunFolder
from eddict.studies.design import Design, Run, read_design
from eddict.studies.index import plan_index, write_index
from eddict.studies.job import Job, Outcome
from eddict.studies.local import run_here
from eddict.training import budget, claim
from eddict.training.cluster.connection import connect
from eddict.training.config import RunSettings
from eddict.training.configure import configure
from eddict.training.interrupts import Interrupts
from eddict.training.progress import Display


@dataclass(frozen=True)
class Study:
    design: Design
    file: Path
    folder: Path
    placement: RunSettings  # only its cluster, workers and memory count
    slots: int  # runs at once on this machine

    @classmethod
    def open(
        cls, file: StrPath, out: StrPath | None, scale: float, jobs: int, flags: dict[str, Any]
    ) -> "Study":
        """Reads and checks the file, and writes nothing."""
        # Runs share the GPU, so this process must not take it.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        flags = {name: value for name, value in flags.items() if value is not None}
        if "actors" in flags:
            raise UsageError("a study puts whole runs on a cluster's nodes, so it has no actors")
        if jobs < 0:
            raise UsageError(f"jobs must be at least 0, not {jobs}")
        placement = read(RunSettings, flags)
        overrides = {k: v for k, v in flags.items() if k not in ("cluster", "workers", "memory")}
        path = Path(file).expanduser()
        design = read_design(path, overrides, scale)
        folder = Path(out or Path("runs", path.stem)).expanduser()
        design = _as_begun(design, folder)
        return cls(design, path, folder, placement, jobs or _slots(design, placement))

    @property
    def cores(self) -> int:
        """Of each run. It does not depend on how many are left, since results can depend on it."""
        usual = 1 if self.placement.cluster else max(machine.cores() // self.slots, 1)
        return self.placement.workers or usual

    def unfinished(self) -> list[Run]:
        """Refuses a folder that holds something else, before anything runs."""
        plan_index(self.design, self.file, self.folder)
        return [run for run in self.design.runs if not self._is_finished(run)]

    def carry_out(self, quiet: bool) -> Path:
        """Returns the report. If runs failed, raises `RunError` once the rest are reported."""
        display, runs = Display(quiet), self.unfinished()
        total = len(self.design.runs)
        failed: dict[str, str] = {}
        with Interrupts() as interrupts, ExitStack() as stack:
            check_in_place = claim.lock(self.folder, stack)
            write_index(index := plan_index(self.design, self.file, self.folder), self.folder)
            display.say(f"{self.design.title}: {len(runs)} of {total} runs to go.")
            outcomes = stack.enter_context(closing(self._start(runs, stack)))
            interrupts.listen()
            with interrupts.allowed():
                for count, (job, failure) in enumerate(outcomes, total - len(runs) + 1):
                    check_in_place()
                    result = f"failed: {failure}" if failure else "finished"
                    display.say(f"{count}/{total} {job.name} {result}")
                    if failure:
                        failed[f"runs/{job.name}"] = failure
                        write_index(replace(index, failed=index.failed | failed), self.folder)
        page = report([self.folder])
        if failed:
            raise RunError(
                f"{len(failed)} of {total} runs failed, first {next(iter(failed))}. The report, "
                f"{page}, gives the reasons. The same command tries them again."
            )
        return page

    def _path(self, run: Run) -> Path:
        return self.folder / "runs" / run.name

    def _is_finished(self, run: Run) -> bool:
        folder = RunFolder(self._path(run))
        if not folder.contents():
            return False
        config = configure(run.settings, folder, run.variant.env)
        return claim.is_finished(folder, config, run.settings) and not folder.pending.exists()

    def _start(self, runs: list[Run], stack: ExitStack) -> Generator[Outcome, None, None]:
        jobs = [
            Job(run.name, run.settings | {"out": str(self._path(run).resolve())}, self.cores)
            for run in runs
        ]
        if not (self.placement.cluster and jobs):
            return run_here(jobs, self.slots)
        stack.enter_context(connect(self.placement.cluster, cpus=self.slots * self.cores))
        from eddict.studies.on_ray import run_on_ray  # Ray must be set up before it is imported

        return run_on_ray(jobs, _demands(runs))


def _as_begun(design: Design, folder: Path) -> Design:
    """A run keeps the folder that an earlier version gave it, and new seeds get its learner."""
    saved = {}
    for path in sorted(folder.glob("runs/*/")):
        with suppress(OSError, UsageError):
            saved[path.name] = RunFolder(path).read_config()
    methods = {name: settings.get("method") for name, settings in saved.items()}
    runs = [replace(run, name=migrations.study_folder(run.name, methods)) for run in design.runs]
    learners = {id(run.variant): saved[run.name]["learner"] for run in runs if run.name in saved}
    for i, run in enumerate(runs):
        if (learner := learners.get(id(run.variant))) and "learner" not in run.settings:
            runs[i] = replace(run, settings=run.settings | {"learner": learner})
    return replace(design, runs=runs)


def _demands(runs: list[Run]) -> dict[str, float]:
    """The bytes of memory that each run needs, by its name."""
    variants = {id(run.variant): run.variant for run in runs}
    demands = {key: budget.demand(config) for key, config in variants.items()}
    return {run.name: demands[id(run.variant)] for run in runs}


def _slots(design: Design, placement: RunSettings) -> int:
    """As many runs as the cores and the memory have room for; on a GPU, one."""
    memory = min(placement.memory or float("inf"), machine.free_memory())
    by_memory = int(memory // max(_demands(design.runs).values()))
    by_cores = 1 if machine.has_accelerator() else machine.cores() // (placement.workers or 1)
    return max(min(by_memory, by_cores, len(design.runs)), 1)


def study(
    file: StrPath,
    *,
    out: StrPath | None = None,
    scale: float = 1.0,
    jobs: int = 0,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Carries out whatever is unfinished of a study, and returns the path of its report.

    Args:
        file: the study, in TOML.
        out: its folder; by default the file's name under `runs/`.
        scale: multiplies every run's budget.
        jobs: runs at once; by default, as many as the cores and the memory allow.
        quiet: show no progress.
        **settings: any flag of `eddict train`, which then wins over the file.
    """
    return Study.open(file, out, scale, jobs, settings).carry_out(quiet)
