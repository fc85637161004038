"""Where things are in the folder of a run, and how its text files are read. It loads no JAX."""

import itertools
import json
import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from eddict.envs.identity import Identity
from eddict.errors import UsageError
from eddict.store import migrations
from eddict.store.checksums import is_intact
from eddict.store.disk import read_json
from eddict.store.manifest import Manifest

# These say where and how safely a run is computed, not what it computes.
MACHINE_SETTINGS = {
    *("workers", "memory", "replay_on", "cluster", "actors"),
    *("checkpoint_minutes", "env_timeout"),
}
BUDGET = ("frames", "minutes")

STUDY = "study.json"
DESCRIPTION, WEIGHTS, GRAPH = "agent.json", "weights.safetensors", "graph.safetensors"
RESULTS = (
    *(f"{agent}/{name}" for agent in ("agent", "guide") for name in (WEIGHTS, GRAPH, DESCRIPTION)),
    *("codes.safetensors", "footage.safetensors", "paths.safetensors", "summary.json"),
)


def _newest(name: str) -> Any:
    """A file that comes with a run's results: from the pending ones, while there are any."""
    return property(lambda folder: folder.results / name)


class RunFolder:
    manifest: Path = _newest("run.json")
    config: Path = _newest("config.toml")
    agent: Path = _newest("agent")
    guide: Path = _newest("guide")
    codes: Path = _newest("codes.safetensors")
    pictures: Path = _newest("footage.safetensors")
    paths: Path = _newest("paths.safetensors")
    summary: Path = _newest("summary.json")

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pending = path / ".results"  # whole, and not yet copied into place
        self.metrics = path / "metrics.jsonl"
        self.tensorboard = path / "tensorboard"
        self.checkpoints = path / "checkpoints"
        self.report = path / "report.html"

    @property
    def results(self) -> Path:
        return self.pending if self.pending.exists() else self.path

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

    def contents(self) -> list[Path]:
        """What exists of all that a run writes."""
        results = (self.manifest, self.config, self.agent, self.guide, self.codes, self.pictures)
        others = (self.summary, self.metrics, self.tensorboard, self.checkpoints, self.report)
        return [path for path in (*results, self.paths, *others) if path.exists()]

    def saved_checkpoints(self) -> list[Path]:
        """Oldest first. Each is named by its frames."""
        return sorted(self.checkpoints.glob("[0-9]" * 12))

    def read_manifest(self) -> Manifest:
        return Manifest.read(self.manifest)

    def read_defaults(self) -> dict[str, Any]:
        """Those that the run began with."""
        config: dict[str, Any] = {}
        with suppress(OSError, UsageError):  # the agent loads without it
            config = self.read_config_file()
        return migrations.upgrade_defaults(self.read_manifest().defaults, config)

    def read_config(self) -> dict[str, Any]:
        """The settings that the run was made with, even if `config.toml` has been edited since."""
        return migrations.upgrade_config(self.read_manifest().settings or self.read_config_file())

    def read_identity(self) -> Identity | None:
        """Of its environment. A run that recorded none still has the spaces of its agent."""
        if identity := self.read_manifest().environment:
            return identity
        for agent in (self.agent, *self.saved_checkpoints()[-1:]):
            with suppress(OSError, ValueError):
                return msgspec.convert(read_json(agent / DESCRIPTION, "interface"), Identity)
        return None

    def damage(self) -> dict[Path, str]:
        """What is wrong with each file that is not as the run wrote it."""
        manifest, found = self.read_manifest(), {}
        for name in filter(manifest.checksums.__contains__, RESULTS):
            if not (path := self.results / name).exists():
                found[path] = "is missing"
            elif not is_intact(path, manifest.checksums[name]):
                found[path] = "is damaged: it fails its checksum"
        if manifest.log.lines and not self.metrics.exists():
            found[self.metrics] = "is missing"
        elif manifest.log.lines and not manifest.log.matches(self.metrics):
            found[self.metrics] = "is damaged: lines are missing or changed"
        if manifest.settings and self.config.exists() and (edit := self._config_edit(manifest)):
            found[self.config] = edit
        return found

    def _config_edit(self, manifest: Manifest) -> str | None:
        try:
            shown = migrations.upgrade_config(self.read_config_file())
        except UsageError as error:
            return f"is damaged: {error}"
        # A start that raises the budget writes the two files one after the other.
        free = {*MACHINE_SETTINGS, *(() if manifest.result_frames else BUDGET)}
        for name, value in self.read_config().items():
            if name not in free and shown.get(name, value) != value:
                return f"has been edited: the run's {name} is {value!r}, not {shown[name]!r}"
        return None

    def read_config_file(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.config.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise UsageError(f"cannot read {self.config}: {error}") from None

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        """The whole lines: the last may be half written while the run trains."""
        with self.metrics.open(encoding="utf-8-sig") as lines:
            yield from (json.loads(line) for line in lines if line.endswith("\n"))

    def read_summary(self) -> dict[str, Any]:
        return read_json(self.summary, "train_frames")


def numbers_in(record: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """The finite ones of a summary or a line of metrics. A list gives `name/0` and so on."""
    for name, value in record.items():
        if isinstance(value, list):
            yield from numbers_in({f"{name}/{index}": item for index, item in enumerate(value)})
        elif isinstance(value, int | float) and math.isfinite(value):
            yield name, value
