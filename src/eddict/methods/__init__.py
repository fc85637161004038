"""The methods, one file each. They are imported on demand, so listing them loads no JAX."""

import pkgutil
from typing import TYPE_CHECKING

from eddict.errors import unknown

if TYPE_CHECKING:
    from eddict.learning.method import Method

# A method `some_name` is the class `SomeName` in `some_name.py`.
METHODS = {
    "eddict": "options that move by a random offset in a learned code space",
    "eddict_delta": "the paper's ablation: the offset itself is the goal",
    "random": "a uniformly random action at every step",
    "random_held": "uniformly random actions, each held for 5 steps",
}


def canonical(name: str) -> str:
    spelling = name.lower().replace("-", "_")
    if spelling not in METHODS:
        raise unknown("method", name, METHODS, f"Choose from: {', '.join(METHODS)}.")
    return spelling


def find(name: str) -> "type[Method]":
    name = canonical(name)
    return pkgutil.resolve_name(f"{__name__}.{name}:{name.title().replace('_', '')}")
