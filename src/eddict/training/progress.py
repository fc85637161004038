"""What a run shows: a live display on a terminal or in a notebook, and plain lines elsewhere."""

import datetime
import os
import time
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

_PLAIN_PERIOD = 10.0  # seconds between plain lines
_CELL_PERIOD = 0.5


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
        self.is_notebook = self._console.is_jupyter
        self._live = self._console.is_interactive and not self.is_notebook
        self._output: Any = None  # of a notebook's cell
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
        if self.is_notebook:
            self._show_in_cell(done, text)
        elif self._live:
            self._bar.update(self._task, completed=done, description=text)
            self._bar.start()
        elif done == 1 or time.monotonic() >= self._next_plain:
            self._next_plain = time.monotonic() + _PLAIN_PERIOD
            self.say(f"{done:4.0%}  {text}")

    def close(self) -> None:
        if self._live:
            self._bar.stop()

    def _show_in_cell(self, done: float, text: str) -> None:
        """Rich's own live display would need ipywidgets."""
        from IPython.display import display

        if self._console.quiet or (done < 1 and time.monotonic() < self._next_plain):
            return
        self._next_plain = time.monotonic() + _CELL_PERIOD
        forms = {
            "text/plain": f"{done:4.0%}  {text}",
            "text/html": f'<progress value="{done:.3f}"></progress> {text}',
        }
        if self._output:
            self._output.update(forms, raw=True)
        else:
            self._output = display(forms, raw=True, display_id=True)
