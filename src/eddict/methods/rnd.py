"""RND: Burda et al. (2019), "Exploration by Random Network Distillation"."""

from dataclasses import dataclass
from typing import ClassVar

import jax

from eddict.learning.method import Heads, Lesson, Presets
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.novelty import (
    SOFT,
    UNSTANDARDISED,
    NoveltyMethod,
    ReturnScaler,
    distillation_error,
)
from eddict.settings import setting


@dataclass(frozen=True)
class Rnd(NoveltyMethod):
    """Pays a student's error at imitating a frozen, random teacher on the next frame."""

    sine_frequency: float = setting(
        0.0, "if not 0, features x become sin(sine_frequency x)", 0, listed=False
    )

    presets: ClassVar[Presets] = {
        "paper": UNSTANDARDISED | {"embedding_size": 512},
        "fast world": SOFT | {"sine_frequency": 5},
    }

    def heads(self, parts: Parts) -> Heads:
        return {
            "teacher": parts.network(self.embedding_size, frozen=True, stack=1),
            "student": parts.network(self.embedding_size, stack=1),
            "scaler": ReturnScaler(),
        }

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        error = distillation_error(heads, unroll, self.sine_frequency)
        loss = unroll.mean(error)
        return self.lesson(unroll, heads["scaler"](error, unroll.valid), loss, error=loss)
