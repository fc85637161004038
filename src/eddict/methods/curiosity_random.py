"""Curiosity in random features."""

from dataclasses import dataclass

import jax

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.curiosity import Curiosity
from eddict.methods.novelty import roughen
from eddict.settings import setting


@dataclass(frozen=True)
class CuriosityRandom(Curiosity):
    """φ is frozen, so it keeps whatever varies, noise included."""

    roughness: float = setting(0.0, "if not 0, random features x become sin(roughness x)", 0)

    def heads(self, parts: Parts) -> Heads:
        return {**super().heads(parts), "phi": parts.network(self.embedding_size, frozen=True)}

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        reward, error = self.surprise(
            heads, unroll, roughen(heads["phi"](unroll.frames), self.roughness)
        )
        return self.lesson(unroll, reward, error, error=error)
