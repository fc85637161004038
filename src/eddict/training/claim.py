"""Whether a run may use a folder, and taking the folder for it."""

import fcntl
import math
import os
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eddict.errors import RunError, UsageError
from eddict.store.checksums import LogMark
from eddict.store.folder import BUDGET, DESCRIPTION, MACHINE_SETTINGS, STUDY, RunFolder
from eddict.store.manifest import Manifest
from eddict.store.migrations import ADDED, FIRST_DEFAULTS
from eddict.store.publishing import checksums_of, write_config
from eddict.training.config import SAVED_GUIDE, Config

_ADVICE = "Choose another folder with --out."

Settings = Mapping[str, Any]


def is_finished(folder: RunFolder, config: Config, given: Settings) -> bool:
    """True if this very run has finished there, False if it can start or go on. Writes nothing."""
    manifest, checkpoints = folder.read_manifest(), folder.saved_checkpoints()
    if not folder.manifest.exists() and not (folder.summary.exists() and folder.config.exists()):
        refuse_occupied(folder.path, "run to continue")
        return False
    if not (manifest.settings or folder.config.exists()):
        if checkpoints or folder.summary.exists():
            raise UsageError(f"{folder.config} is missing, so the run there is unknown. {_ADVICE}")
        return False

    saved, settings = folder.read_config(), config.values()
    saved = {name: ADDED[name] for name in given.keys() & ADDED.keys()} | saved
    if not manifest.defaults:
        kept = {k: v for k, v in FIRST_DEFAULTS.items() if k not in given and saved.get(k) == v}
        settings |= kept
    for name in {**settings, **saved}:
        newer = name not in saved and name not in given  # than the version that began the run
        free = newer or name in MACHINE_SETTINGS or name in BUDGET
        if not free and saved.get(name) != settings.get(name):
            hint = f" To continue it, give --method {saved.get(name)}." if name == "method" else ""
            raise _conflict(folder, name, saved, settings, hint)
    if (known := folder.read_identity()) and (change := known.difference(config.env.identity)):
        raise UsageError(f"{folder.path} holds a run on another environment: {change}. {_ADVICE}")
    guide = config.versions.get(SAVED_GUIDE)
    if any(used.get(SAVED_GUIDE, guide) != guide for used in manifest.versions):
        raise UsageError(f"{folder.path} holds a run whose saved guide has changed. {_ADVICE}")

    damage = folder.damage()
    for path, problem in damage.items():
        if path.exists():
            way_out = ", or remove it and give this command again" * bool(checkpoints)
            raise UsageError(f"{path} {problem}. Put a good copy there{way_out}.")
    lost = [path for path in damage if path == folder.summary or path.parent == folder.agent]
    if checkpoints and int(checkpoints[-1].name) == manifest.result_frames:  # it can make any again
        lost = [path for path in damage if path != folder.metrics]
    changed = [name for name in BUDGET if saved.get(name) != settings[name]]
    has_results = bool(manifest.result_frames) or folder.summary.exists()
    if has_results and not (changed or lost):
        return True
    if has_results and not (checkpoints and folder.manifest.exists()):
        if not changed:
            raise UsageError(f"{lost[0]} is missing, and no checkpoint is left to make it from.")
        raise _conflict(folder, changed[0], saved, settings, " It was saved without its state.")
    _refuse_overspent(folder, manifest, saved, settings)
    return False


def refuse_occupied(path: Path, wanted: str) -> None:
    """Refuses a folder that holds, or lies within, what a run or a study would write over."""
    for file in (*RunFolder(path).contents(), path / DESCRIPTION, path / STUDY):
        if file.exists():
            raise UsageError(f"{path} already has {file.name}, but no {wanted}. {_ADVICE}")
    for outer in (path.resolve(), *path.resolve().parents):
        if outer == (run := RunFolder(outer.parent)).checkpoints and run.manifest.exists():
            raise UsageError(f"{path} is among the checkpoints of {run.path}. {_ADVICE}")


def _refuse_overspent(
    folder: RunFolder, manifest: Manifest, saved: Settings, settings: Settings
) -> None:
    """The last round overshoots a budget, so what counts is the lower of the two."""
    summary = folder.read_summary() if folder.summary.exists() else {}
    finished = manifest.result_frames or summary.get("train_frames", 0)
    newest = max((int(path.name) for path in folder.saved_checkpoints()), default=0)
    seconds = summary.get("train_seconds", 0)
    budget = manifest.budget if newest > finished and manifest.budget else saved
    with suppress(OSError, LookupError, ValueError):  # damage is named when the run continues
        logged = (line["seconds"] for line in folder.read_metrics() if line["frames"] <= newest)
        seconds = max([seconds, *logged])
    for name, spent in {"frames": max(newest, finished), "minutes": seconds / 60}.items():
        if 0 < settings[name] < min(spent, budget.get(name) or math.inf):
            reason = f" It has already trained for longer: {spent:,.{2 * (name == 'minutes')}f}."
            if newest > finished > 0:
                reason += f" To go back to frame {finished:,}, remove its later checkpoints."
            raise _conflict(folder, name, budget, settings, reason)


def _conflict(
    folder: RunFolder, name: str, saved: Settings, settings: Settings, reason: str = ""
) -> UsageError:
    return UsageError(
        f"{folder.path} holds a different run: its {name} is {saved.get(name)!r}, "
        f"not {settings.get(name)!r}.{reason} {_ADVICE}"
    )


def lock(path: Path, stack: ExitStack) -> Callable[[], None]:
    """Keeps others out until `stack` closes. The system frees the lock if this process dies.

    Returns a function that raises if `path` no longer leads to that folder.
    """
    try:
        path.mkdir(parents=True, exist_ok=True)
        file = stack.enter_context((path / ".lock").open("a"))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UsageError(f"another process is working in {path}. {_ADVICE}") from None
    except OSError as error:
        raise UsageError(f"cannot write in {path}: {error.strerror}") from None
    locked = path.stat()

    def check_in_place() -> None:
        if not (path.exists() and os.path.samestat(locked, path.stat())):
            raise RunError(
                f"{path} was moved or removed, so training has stopped. The same command with "
                "its new name as --out continues from its last checkpoint."
            )

    return check_in_place


def begin(folder: RunFolder, config: Config, run_id: str, log: LogMark) -> None:
    """Records a start. The results of an earlier one stay, under the settings that made them."""
    old, settings = folder.read_manifest(), config.values()
    if folder.summary.exists() and not old.result_frames:
        old = replace(
            old,
            settings=folder.read_config(),
            result_frames=int(folder.read_summary()["train_frames"]),
            checksums=checksums_of(folder),
        )
    identities = filter(None, (config.env.identity, old.environment))
    manifest = replace(
        old,
        defaults=dict(config.defaults),
        id=run_id,
        settings=old.settings if old.result_frames else settings,
        budget={name: settings[name] for name in BUDGET},
        environment=max(identities, key=lambda identity: len(identity.fingerprint)),
        versions=old.versions + [config.versions] * (old.versions[-1:] != [config.versions]),
        log=log,
    )
    # Before the config, since an earlier version's defaults are migrated by what that says.
    manifest.write(folder.manifest)
    if not (old.result_frames and folder.config.exists()):
        write_config(folder, manifest.settings)


def run_id(folder: RunFolder) -> str:
    return folder.read_manifest().id or uuid.uuid4().hex
