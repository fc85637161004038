"""The agents that travel in the package. It loads no JAX."""

import os
from pathlib import Path

from eddict.errors import unknown
from eddict.store.folder import DESCRIPTION

_PACKAGE = Path(__file__).parents[1]


def names() -> list[str]:
    files = (_PACKAGE / "pretrained").rglob(DESCRIPTION)
    return sorted(file.parent.relative_to(_PACKAGE).as_posix() for file in files)


def locate(path: str | os.PathLike[str]) -> Path:
    """`path`, unless it does not exist and begins with `pretrained/`."""
    folder = Path(path).expanduser()
    if folder.parts[:1] != ("pretrained",) or folder.exists():
        return folder
    if folder.as_posix() not in names():
        raise unknown("agent", folder.as_posix(), names(), "See `eddict list`.")
    return _PACKAGE / folder
