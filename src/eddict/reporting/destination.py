"""Writing where a user says, without replacing anything that we did not write."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from eddict.errors import UsageError
from eddict.store.disk import write_whole

StrPath = str | os.PathLike[str]

MANIFEST = ".eddict.json"  # the names of the files that we wrote in a folder
_ADVICE = "Move it, or choose another name with --out."


def choose_file(out: StrPath, suffixes: Sequence[str], marks: Sequence[bytes]) -> Path:
    """`out`, if it is free or holds one of the `marks` that we leave in such a file."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"out must be a file that ends in {' or '.join(suffixes)}, not {path}")
    with _writing(path):
        if path.exists() and not (path.is_file() and any(map(path.read_bytes().count, marks))):
            raise UsageError(f"{path} exists, and eddict did not write it. {_ADVICE}")
    return path


def write_file(path: Path, data: bytes) -> None:
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, data)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replaces what an earlier call wrote in `folder`, and leaves everything else there."""
    with _writing(folder):
        present = {path.name for path in folder.iterdir()} if folder.exists() else set()
        ours = present & _listed(folder / MANIFEST)
        for name in sorted((present - ours) & files.keys()):
            raise UsageError(f"{folder / name} exists, and eddict did not write it. {_ADVICE}")
        for name in ours - files.keys():
            (folder / name).unlink()
    # The list goes first, so that an interrupted call leaves nothing that the next would refuse.
    for name, data in {MANIFEST: json.dumps(sorted(files)).encode(), **files}.items():
        write_file(folder / name, data)


def _listed(manifest: Path) -> set[str]:
    try:
        return set(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return set()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
