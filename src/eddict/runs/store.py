"""The folder of a run."""

import itertools
import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import tomli_w

from eddict.acting.evaluation import Map
from eddict.agent import Agent
from eddict.errors import UsageError
from eddict.learning.method import Method
from eddict.runs.agent_files import DESCRIPTION, load_agent, save_agent

KEPT_CHECKPOINTS = 2
KEPT_CODES = 5000  # of the final evaluation's, for pictures

# These say where a run is computed, not what it computes.
_MACHINE_SETTINGS = {"workers", "memory", "replay_on"}


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.metrics = path / "metrics.jsonl"
        self.tensorboard = path / "tensorboard"
        self.checkpoints = path / "checkpoints"
        self.agent = path / "agent"
        self.guide = path / "guide"
        self.codes = path / "codes.safetensors"
        self.summary = path / "summary.json"
        self.report = path / "report.html"

    @classmethod
    def new(cls, name: str) -> "RunFolder":
        """Makes an empty folder under `runs/`, numbered if `name` is taken."""
        name = re.sub(r"[^\w-]+", "-", name).strip("-")
        for count in itertools.count(1):
            path = Path("runs", name if count == 1 else f"{name}-{count}")
            try:
                path.mkdir(parents=True)
            except FileExistsError:
                continue
            except OSError as error:
                raise UsageError(f"cannot make the folder {path}: {error.strerror}") from None
            break
        return cls(path)

    def holds(self, settings: Mapping[str, Any]) -> bool:
        """True if this very run is here and finished, False if it can be written here."""
        advice = "Choose another folder with --out."
        if not self.summary.exists() or not self.config.exists():
            for path in vars(self).values():
                if path != self.path and path.exists():
                    raise UsageError(
                        f"{self.path} already has {path.name}, from a run that has not finished "
                        f"or from something else. {advice}"
                    )
            return False
        saved = self.read_config()
        for name in [*settings, *saved]:
            if name not in _MACHINE_SETTINGS and saved.get(name) != settings.get(name):
                raise UsageError(
                    f"{self.path} holds a different run: its {name} is {saved.get(name)!r}, "
                    f"not {settings.get(name)!r}. {advice}"
                )
        return True

    def claim(self, settings: Mapping[str, Any]) -> None:
        """Starts the run's folder. Of two runs that race for it, only one gets it."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with self.config.open("xb") as file:
                tomli_w.dump(settings, file)
        except OSError as error:
            raise UsageError(f"cannot write {error.filename}: {error.strerror}") from None

    def save_checkpoint(self, agent: Agent) -> None:
        folder = self.checkpoints / f"{agent.frames:012d}"
        if not folder.exists():
            save_agent(agent, folder)
        for old in self._checkpoints()[:-KEPT_CHECKPOINTS]:
            shutil.rmtree(old)

    def save_results(self, summary: Mapping[str, Any], codes: Map | None) -> None:
        """The summary goes last and atomically, because it marks the run as finished."""
        if codes is not None:
            rows = np.random.default_rng(0).permutation(len(codes.codes))[:KEPT_CODES]
            columns = {name: column[rows] for name, column in codes._asdict().items()}
            self.codes.write_bytes(safetensors.numpy.save(columns))
        draft = self.summary.with_suffix(".partial")
        draft.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        draft.replace(self.summary)

    def read_config(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.config.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise UsageError(f"cannot read {self.config}: {error}") from None

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        with self.metrics.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def read_summary(self) -> dict[str, Any]:
        return json.loads(self.summary.read_bytes())

    def read_codes(self) -> Map | None:
        return Map(**safetensors.numpy.load_file(self.codes)) if self.codes.exists() else None

    def newest_agent(self) -> Path:
        for folder in (self.agent, *reversed(self._checkpoints()), self.path):
            if (folder / DESCRIPTION).exists():
                return folder
        reason = "has no saved agent" if self.path.exists() else "does not exist"
        raise UsageError(f"{self.path} {reason}; give the folder of a run")

    def _checkpoints(self) -> list[Path]:
        return sorted(self.checkpoints.glob("[0-9]*"))


def load(path: str | os.PathLike[str], method: str | type[Method] | None = None) -> Agent:
    """The agent of a run, of an unfinished run's newest checkpoint, or of an agent's own folder.

    It needs no environment and no GPU, and imports nothing that the folder names: a `method`
    of your own must be given again.
    """
    return load_agent(RunFolder(Path(path).expanduser()).newest_agent(), method)
