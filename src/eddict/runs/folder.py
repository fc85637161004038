"""Where things are in the folder of a run, and how its text files are read. It loads no JAX."""

import itertools
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eddict.errors import UsageError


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
        self.footage = path / "footage.safetensors"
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

    def read_config(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.config.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise UsageError(f"cannot read {self.config}: {error}") from None

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        """The whole lines: the last may be half written while the run trains."""
        with self.metrics.open(encoding="utf-8") as lines:
            yield from (json.loads(line) for line in lines if line.endswith("\n"))

    def read_summary(self) -> dict[str, Any]:
        return json.loads(self.summary.read_bytes())
