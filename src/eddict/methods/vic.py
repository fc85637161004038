"""VIC: Gregor et al. (2016), "Variational Intrinsic Control", with a fixed, uniform prior."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp

from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.skills import OptionSkills, both_ends, is_right, log_probability


@dataclass(frozen=True)
class Vic(OptionSkills):
    """The last step pays log q(z | s_0, s_K) - log p(z)."""

    presets = {"paper": {"time_input": False}, "fast": {"reward_scale": 0.1}}

    def heads(self, parts: Parts) -> Heads:
        return {"predictor": parts.head(self.skills)}

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        """The predictor's logits for an option that ends where it began."""
        return heads["predictor"](jnp.concatenate([features, jnp.zeros_like(features)], axis=-1))

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        skill = unroll.record[:, 0]
        logits = heads["predictor"](both_ends(unroll, features))
        log_q = log_probability(logits, skill)
        return Lesson(
            condition=self.condition(unroll),
            reward=(log_q[:, None] + jnp.log(self.skills)) * unroll.last,
            continuation=~unroll.last,
            loss=-log_q.mean(),
            metrics={"accuracy": is_right(logits, skill).mean()},
        )
