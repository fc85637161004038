"""A run's metrics, written both as JSON lines and as TensorBoard events."""

import itertools
import os
import sys
import time
from contextlib import suppress
from typing import Any

from eddict.store.checksums import LogMark
from eddict.store.disk import to_json
from eddict.store.folder import RunFolder, numbers_in

# tensorboardX would import PyTorch, which takes seconds, for the sake of a type annotation.
sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
try:
    from tensorboardX.event_file_writer import EventsWriter
    from tensorboardX.proto import event_pb2, summary_pb2
finally:
    if sys.modules["torch"] is None:
        del sys.modules["torch"]

_Event, _SessionLog, _Summary = event_pb2.Event, event_pb2.SessionLog, summary_pb2.Summary


class MetricsLog:
    def __init__(self, folder: RunFolder, lines: int, frames: int) -> None:
        """Continues from `frames`, after `lines` lines. Any later ones will be written again."""
        self._file = folder.metrics.open("a+b")
        self._file.seek(0)
        kept = list(itertools.islice(self._file, lines))
        self._file.truncate(sum(map(len, kept)))
        self._file.write(b"\n" if kept and not kept[-1].endswith(b"\n") else b"")
        self.mark = LogMark().extended(kept)
        folder.tensorboard.mkdir(exist_ok=True)
        # Absolute, because the writer would take the start of `s3:/run` for a cloud's name.
        self._events = EventsWriter(str(folder.tensorboard.resolve() / "events"), f".{frames}")
        # TensorBoard hides what earlier files hold from this step on.
        self._emit(frames, session_log=_SessionLog(status=_SessionLog.START))

    def write(self, line: dict[str, Any]) -> None:
        text = to_json(line).encode() + b"\n"
        self._file.write(text)
        self._file.flush()
        self.mark = self.mark.extended([text])
        values = [
            _Summary.Value(tag=k, simple_value=v) for k, v in numbers_in(line) if k != "frames"
        ]
        self._emit(line["frames"], summary=_Summary(value=values))

    def sync(self) -> None:
        """Makes the lines so far safe from a loss of power."""
        os.fsync(self._file.fileno())

    def close(self) -> None:
        for file in (self._file, self._events):
            with suppress(OSError):  # only a write that has already raised can be pending
                file.close()

    def _emit(self, frames: int, **content: Any) -> None:
        self._events.write_event(_Event(wall_time=time.time(), step=frames, **content))
        self._events.flush()
