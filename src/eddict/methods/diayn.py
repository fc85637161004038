"""DIAYN: Eysenbach et al. (2019), "Diversity Is All You Need", with no reset between skills."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.method import Heads, Intent, Lesson, Method, Step
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.skills import (
    Held,
    draw_one_hot,
    is_right,
    log_probability,
    loud,
    throughout,
)
from eddict.settings import setting


@dataclass(frozen=True)
class Diayn(Method):
    """Every step pays log q(z | s') - log p(z)."""

    skills: int = setting(50, "how many skills there are", 2, 4096)
    skill_unrolls: int = setting(1, "a skill lasts this many times option_steps", 1, 10**6)

    presets = {"fast": {"reward_scale": 0.1, "skill_unrolls": 25}}

    def heads(self, parts: Parts) -> Heads:
        return {"predictor": parts.head(self.skills)}

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return draw_one_hot(rng, n, self.skills)

    @property
    def num_skills(self) -> int:
        return self.skills

    def memory(self, n: int) -> Held:
        return Held.none(n, self.skills)

    def act(self, heads: Heads, memory: Held, step: Step) -> Intent:
        intent = memory.act(step, self.skill_unrolls)
        return intent._replace(condition=loud(intent.condition))

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        skill, unrolls_left = unroll.record
        logits = heads["predictor"](features[:, 1:])
        log_q = log_probability(logits, skill)
        return Lesson(
            condition=throughout(unroll, loud(skill[:, 0])),
            reward=log_q + jnp.log(self.skills),
            continuation=~(unroll.last & (unrolls_left == 0)),
            loss=-unroll.mean(log_q),
            metrics={"accuracy": unroll.mean(is_right(logits, skill))},
        )
