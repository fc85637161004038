"""RND: Burda et al. (2019), "Exploration by Random Network Distillation"."""

from dataclasses import dataclass
from typing import ClassVar

import jax

from eddict.learning.method import Heads, Lesson, Presets
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.novelty import NoveltyMethod, ReturnScaler, distillation_error
from eddict.settings import setting


@dataclass(frozen=True)
class Rnd(NoveltyMethod):
    """Pays a student's error at imitating a frozen, random teacher on the next frame."""

    roughness: float = setting(0.0, "if not 0, features x become sin(roughness x)", 0)

    presets: ClassVar[Presets] = {"paper": {"embedding_size": 512}, "fast world": {"roughness": 5}}

    def heads(self, parts: Parts) -> Heads:
        return {
            "teacher": parts.network(self.embedding_size, frozen=True, stack=1),
            "student": parts.network(self.embedding_size, stack=1),
            "scaler": ReturnScaler(),
        }

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        error = distillation_error(heads, unroll, self.roughness)
        loss = unroll.mean(error)
        return self.lesson(unroll, heads["scaler"](error, unroll.valid), loss, error=loss)
