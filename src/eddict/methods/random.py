"""The control that every result should be read against."""

from dataclasses import dataclass
from typing import ClassVar

from eddict.learning.method import Method, Presets
from eddict.machine import cores


@dataclass(frozen=True)
class Random(Method):
    """A uniformly random action at every step."""

    learns: ClassVar[bool] = False
    # With no learner to share the cores, waking workers is the main cost; wake them less often.
    presets: ClassVar[Presets] = {"fast atari": {"envs": max(64, 16 * cores())}}
