"""RND: Burda et al. (2019), "Exploration by Random Network Distillation"."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts import novelty
from eddict.settings import setting


@dataclass(frozen=True)
class Rnd(novelty.NoveltyMethod):
    """Pays a student's error at imitating a frozen, random teacher on the next frame."""

    sine_frequency: float = setting(0.0, low=0)  # ω: if not 0, features x are sin ωx
    log_error: bool = setting(False)  # pay its logarithm, which has a slope far from what is new

    presets = {
        "paper": novelty.UNSTANDARDISED | {"embedding_size": 512},
        "fast world": {
            "log_error": True,
            "standardise": False,  # once the errors are even, that would blow up their noise
            "reward_scale": 0.06,
            "normalise": False,  # running statistics would keep changing what the teacher says
            "replay_size": 65_536,  # or the student forgets the start, which is then new again
            "sine_frequency": 15,
            "action_entropy": 0.1,
            "discount": 0.93,
        },
    }

    def heads(self, parts: Parts) -> Heads:
        return {
            "teacher": parts.network(self.embedding_size, frozen=True, stack=1),
            "student": parts.network(self.embedding_size, stack=1),
            "scaler": novelty.ReturnScaler(),
        }

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        return novelty.distillation_error(heads, unroll, self.sine_frequency)[:, 0]

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        error = novelty.distillation_error(heads, unroll, self.sine_frequency)
        loss = unroll.mean(error)
        if self.log_error:
            bonus = jnp.log(error + 1e-12)
            bonus -= unroll.mean(bonus)
        else:
            bonus = heads["scaler"](error, unroll.valid)
        return self.lesson(unroll, bonus, loss, error=loss)
