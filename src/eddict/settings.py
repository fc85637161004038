"""Settings are fields of frozen dataclasses; this module declares them and reads their values.

Flags, TOML keys and keyword arguments all pass through `read`, so they obey the same rules.
"""

import dataclasses
import json
import math
import re
import typing
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, NewType

from eddict.errors import UsageError, unknown

Json = NewType("Json", str)  # a mapping, kept as text so that settings stay hashable

_MULTIPLES = {
    **{"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9},
    **{"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30},
}
_COUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) ?([a-z]*)")
_LARGEST_COUNT = 2**63 - 1  # what TOML can hold


@dataclasses.dataclass(frozen=True)
class Setting:
    """One field of a settings class: its name, type, meaning and range."""

    name: str
    kind: Any
    help: str
    low: float = -math.inf
    high: float = math.inf

    @property
    def choices(self) -> tuple[str, ...]:
        return typing.get_args(self.kind) if typing.get_origin(self.kind) is Literal else ()

    def read(self, value: object) -> Any:
        """`value`, typed or as text, as a valid value of this setting."""
        text = str(value).strip().lower()
        if self.choices:
            if text not in self.choices:
                hint = f"Choose from: {', '.join(self.choices)}."
                raise unknown(self.name, str(value), self.choices, hint)
            return text
        if self.kind is bool:
            if text not in ("true", "false"):
                raise UsageError(f"{self.name} must be true or false, not {value!r}")
            return text == "true"
        if self.kind is Json:
            return self._json(value)
        if self.kind is str:
            return str(value)
        number = self._count(text) if self.kind is int else self._real(text)
        nearest = min(max(number, self.low), self.high, _LARGEST_COUNT)
        if nearest != number:
            side = "least" if nearest > number else "most"
            raise UsageError(f"{self.name} must be at {side} {nearest}, not {value}")
        return number

    def _json(self, value: Any) -> str:
        try:
            mapping = json.loads(value) if isinstance(value, str) else value
            return json.dumps({**mapping}, sort_keys=True)
        except (TypeError, ValueError) as error:
            example = '{"size": 8}'
            raise UsageError(f"{self.name} must be JSON such as {example}: {error}") from None

    def _count(self, text: str) -> int:
        match = _COUNT.fullmatch(re.sub(r"_|,(?=\d{3}(?!\d))", "", text))
        if not match or match[2] not in _MULTIPLES:
            raise UsageError(f"{self.name} must be a count such as 64, 500k or 5e6, not {text!r}")
        number = Decimal(match[1]) * _MULTIPLES[match[2]]
        if number != round(number):
            nearest = max(round(number), self.low)
            raise UsageError(f"{self.name} must be whole, not {text}; the nearest is {nearest}")
        return int(number)

    def _real(self, text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise UsageError(f"{self.name} must be a finite number such as 0.5, not {text!r}")
        return number


def setting[T](default: T, help: str = "", low: float = -math.inf, high: float = math.inf) -> T:
    """A dataclass field that is also a flag and a config key. The bounds are inclusive.

    One with no `help` is for presets to set, and is not listed for users.
    """
    return dataclasses.field(default=default, metadata={"help": help, "low": low, "high": high})


def describe(group: type) -> dict[str, Setting]:
    """The settings of a dataclass, by name."""
    kinds = typing.get_type_hints(group)
    return {
        field.name: Setting(field.name, kinds[field.name], **{"help": "", **field.metadata})
        for field in dataclasses.fields(group)
    }


def read[T](group: type[T], values: Mapping[str, object]) -> T:
    """An instance of `group` from those of `values` that are its settings."""
    known = describe(group)
    return group(**{name: known[name].read(values[name]) for name in known if name in values})
