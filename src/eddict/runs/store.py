"""The folder of a run."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from eddict.agent import Agent
from eddict.errors import UsageError
from eddict.learning.method import Method
from eddict.runs.agent_files import DESCRIPTION, load_agent, save_agent
from eddict.runs.folder import RunFolder

KEPT_CHECKPOINTS = 2
KEPT_CODES = 5000  # of the final evaluation's, for pictures

# These say where a run is computed, not what it computes.
_MACHINE_SETTINGS = {"workers", "memory", "replay_on"}


class Store(RunFolder):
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

    def save_results(self, summary: Mapping[str, Any]) -> None:
        """The summary goes last and atomically, because it marks the run as finished."""
        draft = self.summary.with_suffix(".partial")
        draft.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        draft.replace(self.summary)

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
    return load_agent(Store(Path(path).expanduser()).newest_agent(), method)
