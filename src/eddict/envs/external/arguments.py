"""The plain values that a callable is bound to, which its label leaves out."""

import argparse
import dataclasses
import dis
import enum
import functools
import hashlib
import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

_LONGEST = 40  # characters of a value that are shown; a longer one is hashed


def bound_arguments(function: Callable[..., Any]) -> str:
    """Those of a partial, and those that a closure or a lambda uses."""
    values: dict[str, Any] = {}
    while isinstance(function, functools.partial):
        values |= {str(i): value for i, value in enumerate(function.args)} | function.keywords
        function = function.func
    if inspect.isfunction(function):
        values = _used_by(function) | values
    shown = {name: _plain(value) for name, value in sorted(values.items())}
    return ", ".join(f"{name}={text}" for name, text in shown.items() if text)


def _used_by(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    loaded = (i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL")
    outer = {name: function.__globals__.get(name) for name in loaded}
    with suppress(ValueError):  # a variable that has no value yet
        outer |= inspect.getclosurevars(function).nonlocals
    values = {name: _part_used(value, code) for name, value in outer.items()}
    values |= {name: p.default for name, p in inspect.signature(function).parameters.items()}
    if function.__name__ == "<lambda>":
        constants = [c for c in code.co_consts if isinstance(c, int | float | str | tuple)]
        values["constants"] = constants or None
    return values


def _part_used(value: Any, code: CodeType) -> Any:
    """Of a script's whole configuration, which has the seed too, only the entries that it names."""
    if (entries := _entries(value)) is None:
        return value
    names = {*code.co_names, *(c for c in code.co_consts if isinstance(c, str))}
    return {key: item for key, item in entries.items() if key in names} or entries


def _entries(value: Any) -> Mapping[Any, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, SimpleNamespace | argparse.Namespace):
        return vars(value)
    return value if isinstance(value, Mapping) else None


def _plain(value: Any) -> str:
    """Empty for any other object. Text is hashed, since it may be a secret."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    value = str(value) if isinstance(value, os.PathLike | enum.Enum) else value
    if (entries := _entries(value)) is not None:
        text = f"{{{', '.join(sorted(map(_plain, entries.items())))}}}"
    elif isinstance(value, set | frozenset):
        text = f"{{{', '.join(sorted(map(_plain, value)))}}}"
    elif isinstance(value, list | tuple):
        text = f"[{', '.join(map(_plain, value))}]"
    else:
        text = repr(value) if isinstance(value, int | float | str) else ""
    if isinstance(value, str) or len(text) > _LONGEST:
        return f"#{hashlib.sha256(text.encode()).hexdigest()[:6]}"
    return text
