"""Checksums of what files say, so that other line endings or another layout do not count."""

import hashlib
import itertools
import json
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class LogMark(NamedTuple):
    """The first lines of a log that grows."""

    lines: int = 0
    checksum: int | None = 0  # None where only their number was saved

    def extended(self, lines: Iterable[bytes]) -> "LogMark":
        count, checksum = self.lines, self.checksum or 0
        for line in lines:
            count, checksum = count + 1, zlib.crc32(line.removeprefix(BOM_UTF8).strip(), checksum)
        return LogMark(count, checksum)

    @classmethod
    def of(cls, log: Path, lines: int) -> "LogMark":
        """Of that many lines, or of as many as there are."""
        if not log.exists():
            return cls()
        with log.open("rb") as file:
            return cls().extended(itertools.islice(file, max(lines, 0)))

    def matches(self, log: Path) -> bool:
        found = LogMark.of(log, self.lines)
        return found.lines == self.lines and self.checksum in (None, found.checksum)


def checksum(path: Path) -> str:
    data = path.read_bytes()
    if path.suffix == ".json":
        data = json.dumps(json.loads(data), sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()


def is_intact(path: Path, expected: str) -> bool:
    try:
        return checksum(path) == expected
    except ValueError:
        return False
