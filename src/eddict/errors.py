"""The errors that users are meant to see."""

import difflib
from collections.abc import Iterable


class UsageError(ValueError):
    """A request that cannot be met. The command line prints it and exits with status 2."""


class RunError(RuntimeError):
    """A run that started and cannot go on. The command line prints it and exits with status 1."""


def unknown(kind: str, name: str, choices: Iterable[str], hint: str = "") -> UsageError:
    """The error for a name that is not among `choices`, offering the nearest that is."""
    spellings = {choice.lower(): choice for choice in choices}
    nearest = spellings[difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0)[0]]
    return UsageError(f"unknown {kind} {name!r}; the nearest is {nearest!r}. {hint}".strip())
