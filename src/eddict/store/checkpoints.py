"""Checkpoints: all that a run needs to go on as if it had never stopped.

Each is a saved agent's folder with the run's state added. Rows of replay are in chunks beside
them, which are written once and shared.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from eddict.agent import Agent
from eddict.envs.spec import EnvSpec
from eddict.errors import UsageError
from eddict.learning.replay import Replay
from eddict.stateful import State, dump, parse
from eddict.store import migrations
from eddict.store.agent_files import write_agent
from eddict.store.disk import remove, whole_folder, write_whole
from eddict.store.folder import RunFolder
from eddict.store.manifest import FORMAT

KEPT = 2
CHUNK_ROWS = 1024
STATE = "state.zst"

Replays = Mapping[str, Replay]


class Chunk(NamedTuple):
    """The rows numbered from `start` up to `stop` of one replay."""

    replay: str
    start: int
    stop: int

    @property
    def name(self) -> str:
        return f"{self.replay}-{self.start:012d}-{self.stop:012d}.zst"


class Checkpoints:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._rows = folder.checkpoints / "replay"
        self._chunks: list[Chunk] = []  # of the newest checkpoint
        # That of the finished results stays until others replace them, and so do its chunks.
        self._pinned: Path | None = None
        self._pinned_chunks: list[Chunk] = []

    def save(self, agent: Agent, state: State, replays: Replays) -> None:
        """Until the new checkpoint is whole, nothing that an earlier one needs is touched."""
        if self._path(agent).exists():
            return
        for folder in (self._folder.checkpoints, self._rows):
            folder.mkdir(exist_ok=True)
        chunks = [chunk for item in replays.items() for chunk in self._write_rows(*item)]
        saved = {"format": FORMAT, "run": state, "chunks": [*map(list, chunks)]}
        with whole_folder(self._path(agent)) as draft:
            write_agent(agent, draft)
            write_whole(draft / STATE, dump(saved))
        before, self._chunks = self._chunks, chunks
        self._prune(before)

    def pin(self, frames: int) -> None:
        """Keeps the checkpoint at `frames`, if there is one, until `unpin`."""
        self._pinned = self._folder.checkpoints / f"{frames:012d}"
        self._pinned_chunks = self._chunks_of(self._pinned)

    def unpin(self) -> None:
        self._pinned, self._pinned_chunks = None, []
        self._prune(self._chunks_of(self._folder.saved_checkpoints()[-KEPT:][0]))

    def add_graph(self, agent: Agent) -> None:
        """Lets the checkpoint's agent plan. A graph takes too long to make for every one."""
        write_agent(agent, self._path(agent))

    def restore(self, take: Callable[[State], object], replays: Replays, spec: EnvSpec) -> None:
        """Gives `take` the state of the newest checkpoint, if any, then refills the replays."""
        for newest in self._folder.saved_checkpoints()[-1:]:
            with _reading(newest / STATE, newest) as saved:
                take(migrations.upgrade_state(saved, spec))
                self._chunks = _chunks(saved)
                targets = [replays[chunk.replay] for chunk in self._chunks]
            for chunk, replay in zip(self._chunks, targets, strict=True):
                with _reading(self._rows / chunk.name, newest) as rows:
                    replay.restore_chunk(chunk.start, migrations.upgrade_rows(rows, spec))

    def _chunks_of(self, checkpoint: Path) -> list[Chunk]:
        with suppress(UsageError), _reading(checkpoint / STATE, checkpoint) as saved:
            return _chunks(saved)
        return []

    def _prune(self, earlier: list[Chunk]) -> None:
        """`earlier` are the chunks of the checkpoint before the newest."""
        for old in self._folder.saved_checkpoints()[:-KEPT]:
            if old != self._pinned:
                remove(old)
        needed = {chunk.name for chunk in self._pinned_chunks + earlier + self._chunks}
        for path in self._rows.glob("*"):
            if path.name not in needed:
                path.unlink()

    def _path(self, agent: Agent) -> Path:
        return self._folder.checkpoints / f"{agent.frames:012d}"

    def _write_rows(self, name: str, replay: Replay) -> list[Chunk]:
        """Writes the rows that no chunk has yet. Returns all the chunks that the replay needs."""
        oldest = replay.added - len(replay)
        chunks = [chunk for chunk in self._chunks if chunk.replay == name and chunk.stop > oldest]
        for start in range(chunks[-1].stop if chunks else oldest, replay.added, CHUNK_ROWS):
            chunk = Chunk(name, start, min(start + CHUNK_ROWS, replay.added))
            write_whole(self._rows / chunk.name, dump(replay.chunk(range(start, chunk.stop))))
            chunks.append(chunk)
        return chunks


def _chunks(saved: State) -> list[Chunk]:
    return [Chunk(replay, int(start), int(stop)) for replay, start, stop in saved["chunks"]]


@contextmanager
def _reading(path: Path, checkpoint: Path) -> Iterator[State]:
    try:
        yield parse(path.read_bytes())
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise UsageError(
            f"cannot continue from {path}: it is damaged or from another run ({error}). Put a good "
            f"copy there, or remove {checkpoint} to go back to the checkpoint before it."
        ) from None
