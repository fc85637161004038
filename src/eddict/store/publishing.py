"""Replacing a run's results in one step.

The new ones are written beside the old. Renaming their folder to `.results` is the step: readers
prefer it from then on. It is then copied into place, by the next start if this one is killed.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import tomli_w

from eddict.store.checksums import LogMark, checksum
from eddict.store.disk import remove, whole_folder, write_together, write_whole
from eddict.store.folder import RESULTS, RunFolder


@contextmanager
def publishing(
    folder: RunFolder, settings: Mapping[str, Any], frames: int, log: LogMark
) -> Iterator[RunFolder]:
    """An empty folder for the agent, the summary and the rest."""
    manifest = folder.read_manifest()
    with whole_folder(folder.pending) as draft:
        yield (results := RunFolder(draft))
        write_config(results, settings)
        new = {"settings": dict(settings), "log": log, "checksums": checksums_of(results)}
        replace(manifest, result_frames=frames, **new).write(results.manifest)  # type: ignore[arg-type]
    install(folder)


def install(folder: RunFolder) -> None:
    """Puts pending results, if there are any, where users look for them."""
    if not folder.pending.exists():
        return
    names = ("run.json", "config.toml", *RESULTS)
    new = [name for name in names if (folder.pending / name).exists()]
    for name in new:
        (folder.path / name).parent.mkdir(exist_ok=True)
    write_together({folder.path / name: (folder.pending / name).read_bytes() for name in new})
    for stale in (folder.report, *(folder.path / name for name in names if name not in new)):
        stale.unlink(missing_ok=True)
    remove(folder.pending)


def checksums_of(folder: RunFolder) -> dict[str, str]:
    return {name: checksum(folder.path / name) for name in RESULTS if (folder.path / name).exists()}


def write_config(folder: RunFolder, settings: Mapping[str, Any]) -> None:
    write_whole(folder.config, tomli_w.dumps(settings).encode())
