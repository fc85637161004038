"""Ctrl-C and SIGTERM, held back until the run is at a point where it can be saved."""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_REMINDER_SECONDS = 0.2
_DEADLINE_SECONDS = 4.5


def leave(number: int, _: FrameType | None = None) -> None:
    """A handler that ends the process without waiting for its threads. No run is harmed by it."""
    os._exit(128 + number)


class Interrupts:
    """From `listen` on, a signal is only noted. It takes its usual course on leaving the block."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._since = self._grace = math.inf
        self._is_dismissed = False
        self._over = threading.Event()
        self._reminder = threading.Thread(target=self._remind, daemon=True)
        # Python lets only the main thread handle signals.
        on_main = threading.current_thread() is threading.main_thread()
        self._usual = {number: signal.getsignal(number) for number in _SIGNALS if on_main}

    def listen(self) -> None:
        for number in self._usual:
            signal.signal(number, self._note)

    @contextmanager
    def allowed(self, grace: float = 0.0) -> Iterator[None]:
        """In here, a signal that has waited `grace` seconds raises `KeyboardInterrupt`."""
        self._grace = grace
        try:
            yield
        finally:
            self._grace = math.inf

    def dismiss_ctrl_c(self) -> bool:
        """Whether that was the signal. If so, it has no further effect."""
        self._is_dismissed = self.received == signal.SIGINT
        return self._is_dismissed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        if self._reminder.is_alive():
            self._reminder.join()
        for number, handler in self._usual.items():
            signal.signal(number, handler or signal.SIG_DFL)
        if self.received and not self._is_dismissed:
            signal.raise_signal(self.received)

    def _note(self, number: int, _: FrameType | None) -> None:
        if not self.received:
            self.received, self._since = number, time.monotonic()
            self._reminder.start()
        if time.monotonic() - self._since >= self._grace:
            self._grace = math.inf
            raise KeyboardInterrupt

    def _remind(self) -> None:
        """Repeats the signal, which also wakes the main thread from whatever it waits for."""
        main = threading.main_thread().ident
        while not self._over.wait(_REMINDER_SECONDS) and main and self.received:
            signal.pthread_kill(main, self.received)
            # Nothing can interrupt compiled code, but a process that is to end need not wait.
            is_stuck = time.monotonic() - self._since > max(self._grace, _DEADLINE_SECONDS)
            if is_stuck and self._usual[signal.Signals(self.received)] in (signal.SIG_DFL, leave):
                leave(self.received)
