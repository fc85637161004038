"""The one schedule: train, log, evaluate and save."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eddict import machine
from eddict.agent import Agent
from eddict.errors import UsageError
from eddict.reporting.page import write_report
from eddict.runs import budget
from eddict.runs.agent_files import save_agent
from eddict.runs.config import Config, configure, gather
from eddict.runs.exhibits import save_exhibits
from eddict.runs.log import MetricsLog
from eddict.runs.monitor import Monitor
from eddict.runs.progress import Display
from eddict.runs.store import Store, load
from eddict.runs.trainer import Trainer

StrPath = str | os.PathLike[str]


def train(
    env: str | Callable[..., Any] | None = None,
    *,
    out: StrPath | None = None,
    config: StrPath | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Agent:
    """Trains an agent and writes its run folder.

    Args:
        env: a name as for `--env`, or a function that makes a Gymnasium environment.
        out: the run's folder; by default a new one under `runs/`. If this very run has already
            finished there, its agent is returned and nothing is written.
        config: a TOML file of settings, which the other arguments override.
        quiet: show no progress.
        **settings: any flag of `eddict train`, such as `method`, `frames` or `seed`.
    """
    folder = run({**settings, "env": env, "out": out}, config, quiet)
    return load(folder.path, settings.get("method"))


def run(flags: Mapping[str, object], file: StrPath | None, quiet: bool) -> Store:
    """Carries out the run that `flags`, where they are not None, and a config file describe."""
    given = gather(flags, file)
    out = given.pop("out", None)
    config = configure(given)
    display = Display(quiet)
    folder = None if out is None else Store(Path(str(out)).expanduser())
    if folder and folder.holds(config.values()):
        if any(map(callable, given.values())):  # a label cannot tell whether its code has changed
            raise UsageError(f"{folder.path} already holds a run. Load it, or choose another out.")
        display.say(f"{folder.path} already holds this run, finished.")
        return folder
    config, capacity = budget.fit(config)

    name = config.env.settings.env
    display.say(f"{name}: {config.env.protocol}")
    display.say(f"{config.run.method}, preset {config.run.preset}, on {machine.device_name()}")
    machine.cache_compilation()
    with ExitStack() as stack:
        trainer = stack.enter_context(closing(Trainer(config, capacity)))
        folder = folder or Store.new(f"{name}-{config.run.method}-seed{config.run.seed}")
        folder.claim(config.values())
        log = stack.enter_context(closing(MetricsLog(folder)))
        monitor = stack.enter_context(closing(Monitor(config)))
        schedule = _Schedule(config, trainer, monitor, folder, log, display)
        try:
            with closing(display):
                last_line = schedule.train()
        except (KeyboardInterrupt, UsageError):  # the environment's faults leave the weights sound
            folder.save_checkpoint(trainer.agent(with_graph=True))
            display.say(f"Stopped at frame {trainer.frames:,}. The agent is in {folder.path}.")
            raise
        schedule.finish(last_line)
    write_report(folder)
    display.say(f"Report: {folder.report}")
    return folder


@dataclass
class _Schedule:
    config: Config
    trainer: Trainer
    monitor: Monitor
    folder: Store
    log: MetricsLog
    display: Display
    train_seconds: float = 0.0
    monitor_seconds: float = 0.0

    def train(self) -> dict[str, Any]:
        """Trains to the end of the budget. Returns the last line of metrics, not yet written."""
        settings, trainer = self.config.run, self.trainer
        start = time.perf_counter()
        updates: list[dict[str, np.ndarray]] = []
        logged = 0
        while True:
            updates += trainer.round()
            self.train_seconds = time.perf_counter() - start - self.monitor_seconds
            by_frames = trainer.frames / settings.frames if settings.frames else 0
            by_time = self.train_seconds / (60 * settings.minutes) if settings.minutes else 0
            done = min(max(by_frames, by_time), 1)
            evaluate = done < 1 and self.monitor.is_due(trainer)
            if done < 1 and not evaluate and trainer.frames // settings.log_every == logged:
                continue

            line = self._line(updates)
            updates, logged = [], trainer.frames // settings.log_every
            if evaluate:
                self.folder.save_checkpoint(trainer.agent())
                paused = time.perf_counter()
                line |= self.monitor.evaluate(trainer)
                self.monitor_seconds += time.perf_counter() - paused
            self.display.update(line, done)
            if done == 1:
                return line
            self.log.write(line)

    def finish(self, last_line: dict[str, Any]) -> None:
        agent, episodes = self.trainer.agent(with_graph=True), self.config.run.eval_episodes
        save_agent(agent, self.folder.agent)
        if guide := self.trainer.trained_guide():
            save_agent(guide, self.folder.guide)
        self.monitor.close()  # its workers make way for those of the final evaluation
        self.display.say(f"Evaluating {episodes} episodes.")
        result = agent.evaluate_on(self.config.env, self.config.workers, episodes)
        figures = result.figures()
        self.log.write(last_line | figures | self.monitor.count(result.cells))
        summary = {
            "train_frames": agent.frames,
            "train_seconds": self.train_seconds,
            "frames_per_second": last_line["frames_per_second"],
            **figures,
            "monitor_seconds": self.monitor_seconds,
            "device": machine.device_name(),
            "cores": machine.cores(),
        }
        save_exhibits(self.folder, agent, self.config.env, result)
        self.folder.save_results(summary)

    def _line(self, updates: list[dict[str, np.ndarray]]) -> dict[str, Any]:
        history = defaultdict(list)
        for name, value in (item for update in updates for item in update.items()):
            history[f"train_{name}"].append(value)
        return {
            "frames": self.trainer.frames,
            "seconds": self.train_seconds,
            "frames_per_second": self.trainer.frames / self.train_seconds,
            "updates": self.trainer.updates,
            **{name: float(np.mean(values)) for name, values in history.items()},
        }
