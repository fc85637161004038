"""Carrying out a run, from its settings to its report."""

import functools
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from eddict import machine, versions
from eddict.agent import Agent
from eddict.compilation_cache import cache_compilation
from eddict.errors import RunError, UsageError
from eddict.reporting.destination import StrPath
from eddict.reporting.export import write_report
from eddict.store.folder import RunFolder
from eddict.store.loading import load
from eddict.store.publishing import install
from eddict.training import budget, claim
from eddict.training.config import Config
from eddict.training.config_files import gather
from eddict.training.configure import configure
from eddict.training.evaluators import LocalEvaluator, PeriodicEvaluator
from eddict.training.interrupts import Interrupts
from eddict.training.monitor import Monitor
from eddict.training.progress import Display
from eddict.training.schedule import Callback, CallbackError, Schedule, StoppedError
from eddict.training.stopwatch import Stopwatch
from eddict.training.trainer import Trainer


def train(
    env: str | Callable[..., Any] | None = None,
    *,
    out: StrPath | None = None,
    config: StrPath | None = None,
    quiet: bool = False,
    callback: Callback | None = None,
    **settings: Any,
) -> Agent:
    """Trains an agent and writes its run folder.

    Args:
        env: a name as for `--env`, or a function that makes a Gymnasium or JAX environment.
        out: the run's folder; by default a new one under `runs/`. If this run is already there,
            it continues; if it has finished, its agent is returned and nothing is written.
        config: a TOML file of settings, which the other arguments override.
        quiet: show no progress.
        callback: gets each line of `metrics.jsonl` as a dict. If it returns False, the run is
            saved and its agent is returned, as after an interrupt in a notebook.
        **settings: any flag of `eddict train`, such as `method`, `frames` or `seed`.
    """
    if not (callback is None or callable(callback)):
        raise UsageError(f"callback must be a function of one line of metrics, not {callback!r}")
    try:
        folder = run({**settings, "env": env, "out": out}, config, quiet, callback)
        saved, summary = folder.path, folder.read_summary()
    except StoppedError as stop:
        folder, saved, summary = stop.folder, stop.folder.saved_checkpoints()[-1], None
    agent = load(saved, settings.get("method"), settings.get("explore"))
    lines = folder.read_metrics() if folder.metrics.exists() else ()
    metrics = [line for line in lines if line["frames"] <= agent.frames]
    return replace(agent, folder=folder.path, metrics=metrics, summary=summary)


def run(
    flags: Mapping[str, object], file: StrPath | None, quiet: bool, callback: Callback | None = None
) -> RunFolder:
    """Carries out the run that `flags`, where they are not None, and a config file describe."""
    given = gather(flags, file)
    out = given.pop("out", None)
    folder = None if out is None else RunFolder(Path(str(out)).expanduser())
    config, display = configure(given, folder), Display(quiet)
    begun = folder is not None and folder.manifest.exists()
    if folder and claim.is_finished(folder, config, given):
        if any(map(callable, given.values())):  # a short trial cannot vouch for all of its code
            raise UsageError(f"{folder.path} already holds a run. Load it, or choose another out.")
        display.say(f"{folder.path} already holds this run, finished.{_changes(config, folder)}")
        if begun and (folder.pending.exists() or not folder.report.exists()):
            with ExitStack() as stack:  # it was killed at the very end
                claim.lock(folder.path, stack)
                install(folder)
                write_report(folder)
        return folder

    with Interrupts() as interrupts, ExitStack() as stack:
        if folder and begun:
            check_in_place = claim.lock(folder.path, stack)
            install(folder)
            if claim.is_finished(folder, config, given):  # by another process, just now
                return folder
        name = config.env.settings.env
        config, capacity = budget.fit(config)
        display.say(f"{name}: {config.env.protocol}")
        display.say(f"{config.run.method}, preset {config.run.preset}, on {machine.device_name()}")
        trainer, monitor = _start(config, capacity, interrupts, stack)
        # A new run's folder is made only now, so that a mistake leaves nothing behind.
        folder = folder or RunFolder.new(f"{name}-{config.run.method}-seed{config.run.seed}")
        if not begun:
            check_in_place = claim.lock(folder.path, stack)
            if folder.manifest.exists():
                raise UsageError(f"another process began a run in {folder.path} just now")
        clock = stack.enter_context(closing(Stopwatch())).read
        schedule = Schedule(
            config, trainer, monitor, folder, interrupts, check_in_place, clock, callback
        )
        if begun:
            display.say(_continuing(config, folder, trainer.frames) + _changes(config, folder))

        interrupts.listen()
        try:
            log = stack.enter_context(closing(schedule.begin()))
            with closing(display):
                last_line = schedule.train(log, display)
            display.say(_ending(config, trainer, folder))
            with interrupts.allowed():
                last_line = schedule.finish(last_line, log)
        except (KeyboardInterrupt, StoppedError, UsageError):
            display.say(f"Stopped. {_how_to_continue(folder)}")
            if display.is_notebook and folder.saved_checkpoints() and interrupts.dismiss_ctrl_c():
                raise StoppedError(folder) from None
            raise
        except CallbackError as error:
            raise error.args[0] from error.args[0].__cause__
        except OSError as error:
            check_in_place()
            problem = f"cannot write {error.filename or folder.path}: {error.strerror}"
            raise RunError(f"{problem}. {_how_to_continue(folder)}") from None
    write_report(folder)
    display.say(f"Report: {folder.report}")
    schedule.tell(last_line)
    return folder


def _start(
    config: Config, capacity: int, interrupts: Interrupts, stack: ExitStack
) -> tuple[Trainer, Monitor]:
    cache_compilation()
    evaluator: PeriodicEvaluator
    if config.run.cluster:
        from eddict.training.cluster.connection import connect

        stack.enter_context(connect(config.run.cluster, cpus=config.run.actors))
        from eddict.training.cluster.actor_pool import ActorPool  # Ray is set up only now
        from eddict.training.cluster.evaluator import RemoteEvaluator

        pool = functools.partial(ActorPool, is_stopping=lambda: bool(interrupts.received))
        trainer, evaluator = Trainer(config, capacity, pool), RemoteEvaluator(config)
    else:
        trainer, evaluator = Trainer(config, capacity), LocalEvaluator(config)
    stack.callback(trainer.close)
    return trainer, stack.enter_context(closing(Monitor(evaluator, config.run.eval_every)))


def _continuing(config: Config, folder: RunFolder, frames: int) -> str:
    message = f"Continuing {folder.path} at frame {frames:,}."
    if frames and not folder.metrics.exists():
        message += f" {folder.metrics.name} is missing, so its curves start here."
    if config.run.cluster or not (config.env.jax_env or config.env.simulator.can_save):
        return f"{message} Its environments cannot be saved, so their episodes restart."
    return message


def _changes(config: Config, folder: RunFolder) -> str:
    earlier = folder.read_manifest().versions
    changes = versions.changes(earlier[-1], config.versions) if earlier else []
    return f" Code has changed since: {', '.join(changes)}." if changes else ""


def _ending(config: Config, trainer: Trainer, folder: RunFolder) -> str:
    advice = f"The same command with a larger budget and --out {folder.path} continues it."
    if reason := trainer.agent().unready:
        return f"The run is saved but not evaluated: {reason}. {advice}"
    message = f"Evaluating {config.run.eval_episodes} episodes."
    if (guide := trainer.trained_guide(with_graph=False)) and guide.unready:
        return f"The guide is not ready: {guide.unready}. {advice}\n{message}"
    return message


def _how_to_continue(folder: RunFolder) -> str:
    frames = max((int(path.name) for path in folder.saved_checkpoints()), default=0)
    return f"The same command with --out {folder.path} continues at frame {frames:,}."
