"""What the skill methods share: categorical skills, and skills that outlast an unroll."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.method import Heads, Intent, Method, Step
from eddict.learning.unroll import Unroll
from eddict.settings import setting


def draw_one_hot(rng: np.random.Generator, n: int, skills: int) -> np.ndarray:
    return (rng.integers(skills, size=(n, 1)) == np.arange(skills)).astype(np.float32)


def loud(skill: jax.Array) -> jax.Array:
    """A one-hot skill with unit mean square, so that skills act differently from the start."""
    return skill * skill.shape[-1] ** 0.5


def both_ends(unroll: Unroll, features: jax.Array) -> jax.Array:
    """[B, T + 1, F] -> [B, 2F]: s_0, and s_K as a magnified change, since changes are small."""
    return jnp.hstack([features[:, 0], 4 * (unroll.at_end(features) - features[:, 0])])


def log_probability(logits: jax.Array, skill: jax.Array) -> jax.Array:
    """[..., skills] logits and a one-hot skill -> [...] log q(skill)."""
    return jnp.sum(jax.nn.log_softmax(logits) * skill, axis=-1)


def is_right(logits: jax.Array, skill: jax.Array) -> jax.Array:
    return logits.argmax(-1) == skill.argmax(-1)


def throughout(unroll: Unroll, skill: jax.Array) -> jax.Array:
    """[B, C] -> [B, T + 1, C]."""
    return jnp.repeat(skill[:, None], unroll.steps + 1, axis=1)


class Held(NamedTuple):
    """A skill that lasts several unrolls. It serves as both memory and record."""

    skill: jax.Array  # [B, C]
    unrolls_left: jax.Array  # int [B], after the running one

    @classmethod
    def none(cls, n: int, size: int) -> "Held":
        return cls(jnp.zeros((n, size)), jnp.zeros(n, jnp.int32))

    def act(self, step: Step, unrolls: int) -> Intent:
        renew = step.begins & (self.unrolls_left == 0)
        held = Held(
            jnp.where(renew[:, None], step.draw, self.skill),
            jnp.where(renew, unrolls, self.unrolls_left) - step.begins,
        )
        return Intent(held.skill, record=held, memory=held)


@dataclass(frozen=True)
class OptionSkills(Method):
    """One of a few skills for each option, judged where the option ends."""

    skills: int = setting(50, "how many skills there are", 2, 4096)
    time_input: bool = setting(True)  # tell Q how much of the option has passed

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return draw_one_hot(rng, n, self.skills)

    @property
    def num_skills(self) -> int:
        return self.skills

    def act(self, heads: Heads, memory: Any, step: Step) -> Intent:
        return Intent(self._timed(step.draw, step.elapsed), record=step.draw)

    def condition(self, unroll: Unroll) -> jax.Array:
        elapsed = jnp.linspace(0, 1, unroll.steps + 1)[:, None]
        return self._timed(throughout(unroll, unroll.record[:, 0]), elapsed)

    def _timed(self, skill: jax.Array, elapsed: jax.Array) -> jax.Array:
        time = jnp.broadcast_to(elapsed, (*skill.shape[:-1], int(self.time_input)))
        return jnp.concatenate([loud(skill), time], axis=-1)
