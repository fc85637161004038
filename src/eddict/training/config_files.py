"""The one path from flags, keywords and a config file to the settings that a user gave."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eddict.envs.catalog import override
from eddict.errors import UsageError
from eddict.store import migrations
from eddict.store.folder import DESCRIPTION, RunFolder


def read_document(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path} as UTF-8 TOML: {error}") from None


def settings_in(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """A table of the file `path`, with its keys spelt as settings are."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if values.setdefault(name, value) != value:
            raise UsageError(f"{path} gives {name} two values")
    return values


def read_toml(path: Path) -> dict[str, object]:
    """The settings in a config file."""
    values = settings_in(read_document(path), path)
    for name, value in values.items():
        if isinstance(value, dict | list) and name != "env_kwargs":
            raise UsageError(f"{path}: {name} must be a single value; settings have no sections")
    return values


def gather(flags: Mapping[str, object], file: str | os.PathLike[str] | None) -> dict[str, object]:
    """The settings of a config file, overridden by the `flags` that are not None."""
    given = {name: value for name, value in flags.items() if value is not None}
    given = migrations.rename(given)
    if file is None:
        return given
    path = Path(file).expanduser()
    saved = read_toml(path)
    run = RunFolder(path.resolve().parent)
    in_run = any(file.exists() for file in (run.manifest, run.metrics, run.agent / DESCRIPTION))
    if (in_run and path.resolve().name == "config.toml") or migrations.is_recorded(saved):
        return override(migrations.upgrade_config(saved), given)
    return migrations.rename(saved) | given
