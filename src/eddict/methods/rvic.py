"""RVIC: Baumli et al. (2021), "Relative Variational Intrinsic Control"."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.skills import OptionSkills, both_ends, is_right, log_probability
from eddict.settings import setting


@dataclass(frozen=True)
class Rvic(OptionSkills):
    """Pays q(z | s_0, s_K) - q(z | s_K): a skill should be a change of state, not a place.

    Both predictors do their best. Only the policy works against the second.
    """

    skills: int = setting(16, "how many skills there are", 2, 4096)
    dense_reward: bool = setting(True, "spread an option's reward over its steps")

    presets = {"paper": {"time_input": False}, "fast": {"reward_scale": 0.1}}

    def heads(self, parts: Parts) -> Heads:
        return {"relative": parts.head(self.skills), "absolute": parts.head(self.skills)}

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        skill = unroll.record[:, 0]
        relative = heads["relative"](both_ends(unroll, features))
        absolute = heads["absolute"](unroll.at_end(features))
        log_relative, log_absolute = (log_probability(x, skill) for x in (relative, absolute))
        paid = unroll.valid if self.dense_reward else unroll.last
        return Lesson(
            condition=self.condition(unroll),
            reward=(jnp.exp(log_relative) - jnp.exp(log_absolute))[:, None] * paid,
            continuation=~unroll.last,
            loss=-(log_relative + log_absolute).mean(),
            metrics={
                "accuracy": is_right(relative, skill).mean(),
                "absolute_accuracy": is_right(absolute, skill).mean(),
            },
        )
