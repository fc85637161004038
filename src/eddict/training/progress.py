"""What a run shows on standard error: a live display on a terminal, plain lines elsewhere."""

import datetime
import os
import time
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

_PLAIN_PERIOD = 10.0  # seconds between plain lines


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Training goes on when nobody reads its progress any more."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


class Display:
    def __init__(self, quiet: bool = False) -> None:
        self._console = _Console(stderr=True, quiet=quiet, markup=False, highlight=False)
        self._bar = Progress(
            BarColumn(bar_width=None),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=1)
        self._live = self._console.is_interactive or self._console.is_jupyter
        self._known: dict[str, Any] = {}
        self._next_plain = 0.0

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True, emoji=False)

    def update(self, line: dict[str, Any], done: float) -> None:
        """Shows a line of metrics, `done` being the share of the run that it completes."""
        self._known |= {name: value for name, value in line.items() if value is not None}
        left = datetime.timedelta(seconds=round(line["seconds"] * (1 - done) / done))
        parts = [
            f"{line['frames'] / 1e6:.2f}M",
            f"{line['frames_per_second']:,.0f} frames/s",
            f"{left} left",
        ]
        if "train_code_error" in self._known:
            parts.append(f"code error {self._known['train_code_error']:.3f}")
        if "episodic_coverage" in self._known:
            parts.append(f"coverage {self._known['episodic_coverage']:,.0f}")
        text = "  ".join(parts)
        if self._live:
            self._bar.update(self._task, completed=done, description=text)
            self._bar.start()
        elif done == 1 or time.monotonic() >= self._next_plain:
            self._next_plain = time.monotonic() + _PLAIN_PERIOD
            self.say(f"{done:4.0%}  {text}")

    def close(self) -> None:
        if self._live:
            self._bar.stop()
