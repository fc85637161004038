"""Finding the code that a user names, and reporting its failures as theirs."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eddict.errors import UsageError, unknown

_PACKAGE = str(Path(__file__).parent)


def is_code(name: object) -> bool:
    """Whether a name stands for a user's code, which a saved run must never make us import."""
    return ":" in str(name)


def refuse_saved(saved: Mapping[str, object], given: Mapping[str, object]) -> None:
    """Refuses a run's settings that name code, unless the user has named it again."""
    for name in ("env", "position", "method", "explore"):
        if name not in given and is_code(saved.get(name)):
            raise UsageError(
                f"this run's {name} is {saved[name]}, and a saved run never makes us import code. "
                f"Name it again, with --{name} or {name}=."
            )
    if "cluster" not in given and saved.get("cluster", "") not in ("", "local", "auto"):
        raise UsageError(
            f"this run's cluster is {saved['cluster']}, which could send us code. Name it again, "
            f"or give --cluster ''."
        )


def label(function: Callable[..., Any]) -> str:
    """How a callable is recorded. It cannot be imported from this."""
    named = getattr(function, "func", function)  # look through functools.partial
    return f"<callable: {getattr(named, '__qualname__', type(named).__qualname__)}>"


def blame(error: Exception, what: str) -> str:
    """The message for an error from a user's code: their traceback, without our frames."""
    if isinstance(error, UsageError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith((_PACKAGE, "<frozen"))]
    return f"{what} failed:\n{''.join(report.format()).rstrip()}"


@contextmanager
def blaming(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UsageError(blame(error, what)) from None


def import_module(name: str) -> Any:
    """Imports a module, also from the working folder."""
    if not all(part.isidentifier() for part in name.split(".")) or name.endswith(".py"):
        raise UsageError(f"{name!r} is not the name of a module; write it as in `import`")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()
    with blaming(f"importing {name}"):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise UsageError(f"no module {name!r} is installed or in {here}") from None
            raise


def resolve(name: str) -> Any:
    """The object that `module:attribute` names."""
    if name.startswith("<"):
        raise UsageError(f"{name} cannot be imported; pass it again, from Python")
    module_name, _, attribute = name.partition(":")
    module = import_module(module_name)
    try:
        return pkgutil.resolve_name(name)
    except (AttributeError, ValueError):
        raise unknown(f"name in {module_name}", attribute, dir(module)) from None


def find_class(kind: str, given: Any, package: str, built_in: Collection[str]) -> tuple[str, Any]:
    """The recorded name of what is `given` as a class, as `module:Class` or by name, and the class.

    A built-in `some_name` is the class `SomeName` in the module `some_name` of `package`.
    """
    if not isinstance(given, str):
        return f"{getattr(given, '__module__', '')}:{getattr(given, '__name__', given)}", given
    if is_code(given):
        return given, resolve(given)
    if (name := given.strip().lower().replace("-", "_")) not in built_in:
        raise unknown(kind, given, built_in, "See `eddict list`.")
    return name, pkgutil.resolve_name(f"{package}.{name}:{name.title().replace('_', '')}")
