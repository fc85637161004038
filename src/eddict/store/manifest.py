"""`run.json`: which run a folder holds, and what its files must contain."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from eddict.envs.identity import Identity
from eddict.errors import UsageError
from eddict.store.checksums import LogMark
from eddict.store.disk import read_json, write_whole

FORMAT = 3  # of the run's folder, its checkpoints included


@dataclass(frozen=True)
class Manifest:
    """A field at its default is unknown."""

    defaults: dict[str, Any] = field(default_factory=dict)  # that the run began with
    id: str = ""  # its checkpoints carry the same
    settings: dict[str, Any] = field(default_factory=dict)  # of its results, once it has any
    budget: dict[str, int | float] = field(default_factory=dict)  # of its latest start
    environment: Identity | None = None
    versions: list[dict[str, str]] = field(default_factory=list)  # each set that it trained with
    log: LogMark = field(default_factory=LogMark)
    result_frames: int = 0  # 0 until it has finished
    checksums: dict[str, str] = field(default_factory=dict)  # of its results, by relative path

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        """A run that has no such file gets a blank one. Refuses a newer format."""
        if not path.exists():
            return cls()
        saved = read_json(path, "format")
        if (version := saved["format"]) not in range(FORMAT + 1):
            raise UsageError(f"{path.parent} has format {version}, so it needs a newer eddict")
        try:
            return msgspec.convert(saved, cls)
        except msgspec.ValidationError as error:
            raise UsageError(f"{path} is damaged: {error}") from None

    def write(self, path: Path) -> None:
        document = {"format": FORMAT, **dataclasses.asdict(self)}
        write_whole(path, json.dumps(document, indent=2).encode() + b"\n")
