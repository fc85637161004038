"""Writing files and folders so that each appears whole or not at all, and JSON both ways."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from eddict.errors import UsageError


def read_json(path: Path, key: str) -> dict[str, Any]:
    """A JSON object that has `key`."""
    try:
        document = json.loads(path.read_bytes())
    except ValueError as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    if not isinstance(document, dict) or key not in document:
        raise UsageError(f"cannot read {path}: it lacks {key!r}")
    return document


def to_json(record: Mapping[str, Any], indent: int = 0) -> str:
    """With null for a figure that is not finite, since JSON has no NaN."""
    text = msgspec.json.encode(record, enc_hook=float)
    return msgspec.json.format(text, indent=indent).decode()


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def write_whole(path: Path, data: bytes) -> None:
    """Replaces the file. If that fails, the old one is untouched."""
    write_together({path: data})


def write_together(files: Mapping[Path, bytes]) -> None:
    """Replaces no file until all are written, so a full disk leaves every old one."""
    try:
        for path, data in files.items():
            with _draft(path).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path in files:
            _draft(path).replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for path in files:
            _draft(path).unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `path`."""
    draft = _draft(path)
    shutil.rmtree(draft, ignore_errors=True)  # from a process that was killed here
    draft.mkdir()  # never its parents, which would split a run whose folder has been moved
    try:
        yield draft
        remove(path)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove(folder: Path) -> None:
    """Removes a folder, if there is one, and never leaves part of it under its name."""
    doomed = folder.with_name(".removed")
    shutil.rmtree(doomed, ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder.rename(doomed))
