"""The one schedule: train, save, evaluate and log."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from eddict import machine
from eddict.envs.observability import ENOUGH, observed_position_r2
from eddict.errors import RunError, UsageError
from eddict.stateful import State, Stateful
from eddict.store.agent_files import write_agent
from eddict.store.artefacts import save_artefacts
from eddict.store.checkpoints import Checkpoints
from eddict.store.checksums import LogMark
from eddict.store.disk import to_json, write_whole
from eddict.store.folder import RunFolder
from eddict.store.log import MetricsLog
from eddict.store.publishing import publishing
from eddict.training import claim
from eddict.training.config import Config
from eddict.training.controls import measure_controls, standard_errors
from eddict.training.interrupts import Interrupts
from eddict.training.monitor import Monitor
from eddict.training.progress import Display
from eddict.training.trainer import Trainer

# Seconds after a signal at which we stop waiting, so that the process is gone within ten.
GRACE = 4.0
SAVING_SHARE = 0.02  # of the time, at most, unless the user sets the period
SHORTEST_PERIOD, LONGEST_PERIOD = 2.0, 60.0  # between saves; in between, a twentieth of the run

Callback = Callable[[dict[str, Any]], object]


class CallbackError(Exception):
    """Carries a callback's error past the handling of the run's own."""


class StoppedError(Exception):
    """The run has stopped on request, and its newest checkpoint holds all that it has learned."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder


class Schedule(Stateful):
    """A checkpoint is taken after a round and before its line, which is where a run continues."""

    saved = {
        "trainer": "_trainer",
        "monitor": "_monitor",
        "seconds": "_seconds",
        "logged": "_logged",
    }

    def __init__(
        self,
        config: Config,
        trainer: Trainer,
        monitor: Monitor,
        folder: RunFolder,
        interrupts: Interrupts,
        check_in_place: Callable[[], None],
        clock: Callable[[], float],
        callback: Callback | None = None,
    ) -> None:
        """Takes up the folder's newest checkpoint, if it has one, and writes nothing."""
        self._check_in_place, self._clock, self._callback = check_in_place, clock, callback
        self._config, self._trainer, self._monitor = config, trainer, monitor
        self._folder, self._interrupts = folder, interrupts
        self._seconds = {"train": 0.0, "monitor": 0.0, "checkpoint": 0.0}  # train has checkpoint
        self._logged = 0  # whole periods of `log_every`
        self._sums: dict[str, list[float]] = {}  # each metric's total and count since the last line
        self._next_save = 0.0
        self._run_id = claim.run_id(folder)
        self._log = LogMark()  # at the newest checkpoint
        self._checkpoints = Checkpoints(folder)
        self._checkpoints.restore(self.restore, trainer.replays(), config.env)
        if folder.metrics.exists() and not self._log.matches(folder.metrics):
            raise UsageError(
                f"{folder.metrics} is damaged: lines are missing or changed. Put a good copy "
                "there, or remove it to go on without the curves so far."
            )

    def state(self) -> State:
        return super().state() | {"sums": self._sums, "id": self._run_id, **self._log._asdict()}

    def restore(self, state: State) -> "Schedule":
        if state["id"] not in (None, self._run_id):
            raise ValueError(f"its id is not the one in {self._folder.manifest}")
        self._sums, self._log = state["sums"], LogMark(state["lines"], state["checksum"])
        return super().restore(state)

    def begin(self) -> MetricsLog:
        """Records this start, and takes the log back to the checkpoint."""
        folder, lines = self._folder, self._log.lines
        claim.begin(folder, self._config, self._run_id, LogMark.of(folder.metrics, lines))
        if finished := folder.read_manifest().result_frames:
            self._checkpoints.pin(finished)
        return MetricsLog(folder, lines, self._trainer.frames)

    def train(self, log: MetricsLog, display: Display) -> dict[str, Any]:
        """Trains to the end of the budget. Returns the last line of metrics, not yet written."""
        self._origin = self._clock() - self._seconds["train"] - self._seconds["monitor"]
        while self._done() < 1:
            if self._trainer.frames:
                self._report(log, display)
            if self._interrupts.received:
                self._save_for_stop(log)
                raise KeyboardInterrupt
            try:
                self._play()
            except UsageError:  # the environment's faults leave the weights sound
                self._save_for_stop(log)
                raise
            if self._seconds["train"] >= self._next_save:
                self._save(log)
        self._save(log)
        line = self._line()
        display.update(line, 1)
        return line

    def finish(self, last_line: dict[str, Any], log: MetricsLog) -> dict[str, Any]:
        """Evaluates the agent, and publishes it with its figures. Returns the completed line."""
        config, trainer = self._config, self._trainer
        agent, guide = trainer.agent(with_graph=True), trainer.trained_guide()
        self._checkpoints.add_graph(agent)
        self._monitor.close()  # their environments make way for those of the final evaluation
        trainer.close()
        figures: dict[str, Any] = {"unready": agent.unready}
        result, restarted = None, trainer.lost_episodes
        if not agent.unready:  # or its figures would be a warm-up's, under the method's name
            result = agent.evaluate_on(config.env, config.workers, config.run.eval_episodes)
        if result:
            figures, restarted = result.figures(), restarted + result.restarted_episodes
            if min(filter(None, figures["position_r2"] or ()), default=1) < ENOUGH:  # to say why
                with suppress(RunError, UsageError):  # which must not cost the run its results
                    figures["observed_position_r2"] = observed_position_r2(config.env)
            last_line = last_line | figures | self._monitor.count(result.cells)
            figures["standard_errors"] = standard_errors(result.episodes)
            figures["reads_reward"] = config.method.reads_reward
            with suppress(RunError, UsageError):  # the verdict then says that it has none
                figures["controls"] = measure_controls(config, result)
        summary = {
            "train_frames": agent.frames,
            "train_seconds": last_line["seconds"],
            "frames_per_second": last_line["frames_per_second"],
            **figures,
            "cumulative_rooms": last_line.get("cumulative_rooms"),
            **({"restarted_episodes": restarted} if restarted else {}),
            "monitor_seconds": self._seconds["monitor"],
            "checkpoint_seconds": self._seconds["checkpoint"],
            "device": machine.device_name(),
            "cores": machine.cores(),
            "versions": config.versions,
        }
        self._check_in_place()
        log.write(last_line)
        log.sync()
        with publishing(self._folder, config.values(), agent.frames, log.mark) as results:
            write_agent(agent, results.agent)
            if guide:
                write_agent(guide, results.guide)
            if result:
                summary["footage"] = save_artefacts(results, agent, config.env, result)
            write_whole(results.summary, to_json(summary, indent=2).encode() + b"\n")
        self._checkpoints.unpin()
        return last_line

    def tell(self, line: dict[str, Any]) -> bool:
        """Gives the callback the line as it is in the file. Returns whether to go on."""
        answer = self._callback(json.loads(to_json(line))) if self._callback else None
        return answer is not False and answer is not np.False_

    def _done(self) -> float:
        """The share of the budget that is spent."""
        settings = self._config.run
        by_frames = self._trainer.frames / settings.frames if settings.frames else 0
        by_time = self._seconds["train"] / (60 * settings.minutes) if settings.minutes else 0
        return min(max(by_frames, by_time), 1)

    def _read_clock(self) -> None:
        self._seconds["train"] = self._clock() - self._origin - self._seconds["monitor"]

    def _play(self) -> None:
        self._check_in_place()
        # A round that is given up is not saved: the last checkpoint still continues exactly.
        with self._interrupts.allowed(GRACE):
            metrics = self._trainer.round()
        for name, value in (item for update in metrics for item in update.items()):
            total, count = self._sums.get(name, (0.0, 0))
            self._sums[name] = [total + float(np.mean(value)), count + 1]
        self._read_clock()

    def _report(self, log: MetricsLog, display: Display) -> None:
        paused = self._clock()
        try:
            with self._interrupts.allowed():
                result = self._monitor.poll(self._trainer)
        except (KeyboardInterrupt, UsageError, RunError):
            self._save_for_stop(log)
            raise
        self._seconds["monitor"] += self._clock() - paused
        periods = self._trainer.frames // self._config.run.log_every
        if result or periods > self._logged:
            line = self._line() | (self._monitor.accept(result) if result else {})
            self._sums, self._logged = {}, periods
            log.write(line)
            display.update(line, self._done())
            try:
                goes_on = self.tell(line)
            except BaseException as error:
                self._save_for_stop(log)
                raise CallbackError(error) from None
            if not goes_on:
                self._save_for_stop(log)
                raise StoppedError(self._folder)

    def _line(self) -> dict[str, Any]:
        trainer, seconds = self._trainer, self._seconds["train"]
        return {
            "frames": trainer.frames,
            "seconds": seconds,
            "frames_per_second": trainer.frames / seconds,
            "updates": trainer.updates,
            **({"cumulative_rooms": int(trainer.rooms.sum())} if trainer.rooms.any() else {}),
            **({"restarted_episodes": trainer.lost_episodes} if trainer.lost_episodes else {}),
            **{f"train_{name}": total / n for name, (total, n) in sorted(self._sums.items())},
        }

    def _save(self, log: MetricsLog) -> None:
        start, trainer = self._clock(), self._trainer
        self._check_in_place()
        log.sync()
        self._log = log.mark
        self._checkpoints.save(trainer.agent(), self.state(), trainer.replays())
        cost = self._clock() - start
        self._seconds["checkpoint"] += cost
        self._read_clock()
        usual = min(max(self._seconds["train"] / 20, SHORTEST_PERIOD), LONGEST_PERIOD)
        period = 60 * self._config.run.checkpoint_minutes or max(usual, cost / SAVING_SHARE)
        self._next_save = self._seconds["train"] + period

    def _save_for_stop(self, log: MetricsLog) -> None:
        self._save(log)
        with suppress(KeyboardInterrupt), self._interrupts.allowed(GRACE):
            self._checkpoints.add_graph(self._trainer.agent(with_graph=True))
