"""A clock that stands still while the process is suspended."""

import threading
import time

_TICK = 0.1  # seconds
_LONGEST_DELAY = 0.5  # that a busy machine may cause


class Stopwatch:
    """A thread reads it often. A long gap in which the process used no CPU was a suspension."""

    def __init__(self) -> None:
        self._wall, self._cpu, self._seconds = time.perf_counter(), time.process_time(), 0.0
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._tick, daemon=True).start()

    def read(self) -> float:
        with self._lock:
            wall, cpu = time.perf_counter(), time.process_time()
            gap, busy = wall - self._wall, cpu - self._cpu
            self._seconds += min(gap, busy + _LONGEST_DELAY)
            self._wall, self._cpu = wall, cpu
            return self._seconds

    def close(self) -> None:
        self._closed.set()

    def _tick(self) -> None:
        while not self._closed.wait(_TICK):
            self.read()
