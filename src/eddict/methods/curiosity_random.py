"""Curiosity in random features."""

from dataclasses import dataclass

import jax

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.curiosity import PAPER, Curiosity
from eddict.methods.parts.novelty import SOFT


@dataclass(frozen=True)
class CuriosityRandom(Curiosity):
    """φ is frozen, so it keeps whatever varies, noise included."""

    presets = {"paper": PAPER, "fast world": SOFT | {"sine_frequency": 10}}

    def heads(self, parts: Parts) -> Heads:
        return {**super().heads(parts), "phi": parts.network(self.embedding_size, frozen=True)}

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        reward, error = self.surprise(heads, unroll, heads["phi"](unroll.frames))
        return self.lesson(unroll, reward, error, error=error)
