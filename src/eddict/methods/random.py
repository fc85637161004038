"""The control that every result should be read against."""

from dataclasses import dataclass

from eddict.learning.method import Method


@dataclass(frozen=True)
class Random(Method):
    """A uniformly random action at every step."""

    learns = False
