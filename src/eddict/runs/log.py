"""A run's metrics, written both as JSON lines and as TensorBoard events."""

import json
from typing import Any

from tensorboardX import SummaryWriter

from eddict.runs.folder import RunFolder


class MetricsLog:
    def __init__(self, folder: RunFolder) -> None:
        self._lines = folder.metrics.open("x", encoding="utf-8", buffering=1)
        # Absolute, because the writer would take the start of `s3:/run` for a cloud's name.
        self._events = SummaryWriter(str(folder.tensorboard.resolve()), flush_secs=10)

    def write(self, line: dict[str, Any]) -> None:
        self._lines.write(json.dumps(line) + "\n")
        for name, value in line.items():
            parts = enumerate(value) if isinstance(value, list) else [(None, value)]
            for index, number in parts:
                if number is not None and name != "frames":
                    tag = name if index is None else f"{name}/{index}"
                    self._events.add_scalar(tag, number, line["frames"])

    def close(self) -> None:
        self._lines.close()
        self._events.close()
