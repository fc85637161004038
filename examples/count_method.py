"""A method of your own: pay for rare states, counted by a random hash (Tang et al., 2017).

eddict train --env four_rooms --no-distractor --method count_method:Counts --bits 10
"""

from dataclasses import dataclass
from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.method import Heads, Lesson, Method, Presets
from eddict.learning.normaliser import STATS
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.settings import setting


class Counter(nn.Module):
    """Counts keys. What changes without gradients lives in the `STATS` collection."""

    size: int
    memory: float

    @nn.compact
    def __call__(self, keys: jax.Array, valid: jax.Array) -> jax.Array:
        counts = self.variable(STATS, "counts", jnp.zeros, self.size)
        counts.value = (self.memory * counts.value).at[keys].add(valid.astype(jnp.float32))
        return counts.value[keys]


@dataclass(frozen=True)
class Counts(Method):
    # Each field is a flag, a key of config.toml and a keyword of `eddict.train`.
    bits: int = setting(12, "the length of a state's hash", 1, 20)
    retention: float = setting(0.9, "the share of a count that outlives an update", 0, 1)

    # Its own defaults for any setting. A soft policy does not settle on the one rarest state.
    presets: ClassVar[Presets] = {"fast": {"action_entropy": 0.03, "discount": 0.95}}

    def heads(self, parts: Parts) -> Heads:
        return {
            "hash": parts.network(self.bits, frozen=True),
            "counter": Counter(2**self.bits, self.retention),
        }

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        signs = jnp.sin(4 * heads["hash"](unroll.frames)[:, 1:]) > 0  # of where each step led
        keys = jnp.sum(signs * 2 ** jnp.arange(self.bits), axis=-1)
        bonus = jax.lax.rsqrt(1 + heads["counter"](keys, unroll.valid))
        return Lesson(
            condition=features[..., :0],  # Q needs nothing but the observation
            reward=bonus - unroll.mean(bonus),
            continuation=jnp.ones_like(bonus),  # the end of an episode is no signal
            loss=jnp.zeros(()),  # no head has anything to learn
            metrics={"bonus": unroll.mean(bonus)},
        )
