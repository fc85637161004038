"""METRA: Park et al. (2024), "Scalable Unsupervised RL with Metric-Aware Abstraction"."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.method import Heads, Intent, Lesson, Method, Step
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.skills import Held, throughout
from eddict.settings import setting

SLACK = 1e-3
FIRST_MULTIPLIER = 30.0


class LogMultiplier(nn.Module):
    @nn.compact
    def __call__(self) -> jax.Array:
        # Stored as a change, so that weight decay pulls towards the first value.
        return jnp.log(FIRST_MULTIPLIER) + self.param("change", nn.initializers.zeros, ())


@dataclass(frozen=True)
class Metra(Method):
    """Every step pays Δφ · z for a unit direction z, and φ may move by at most 1 a step."""

    code_dim: int = setting(2, "d, the dimension of a code", 1, 64)
    skill_unrolls: int = setting(10, "a skill lasts this many times option_steps", 1, 10**6)

    presets = {
        "fast": {"reward_scale": 0.1},
        "fast q_lambda": {"discount": 0.9},
        "fast actor_critic state": {"fade_steps": 30, "reward_scale": 0.05},
    }

    def heads(self, parts: Parts) -> Heads:
        return {"phi": parts.network(self.code_dim), "log_multiplier": LogMultiplier()}

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        return heads["phi"](frames)

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        normal = rng.standard_normal((n, self.code_dim), np.float32)
        return normal / np.linalg.norm(normal, axis=1, keepdims=True)

    def memory(self, n: int) -> Held:
        return Held.none(n, self.code_dim)

    def act(self, heads: Heads, memory: Held, step: Step) -> Intent:
        return memory.act(step, self.skill_unrolls)

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        skill, fixed = unroll.record.skill, jax.lax.stop_gradient
        change = jnp.diff(heads["phi"](unroll.frames), axis=1)
        reward = jnp.sum(change * skill, axis=-1)
        # The authors' code averages over the dimensions here.
        room = unroll.mean(jnp.minimum(SLACK, 1 - jnp.mean(change**2, axis=-1)))
        log_multiplier = heads["log_multiplier"]()
        objective = unroll.mean(reward) + fixed(jnp.exp(log_multiplier)) * room
        return Lesson(
            condition=throughout(unroll, skill[:, 0]),
            reward=reward,
            continuation=jnp.ones_like(reward),
            loss=log_multiplier * fixed(room) - objective,
            metrics={
                "accuracy": jnp.mean(jnp.sum(reward, axis=1, where=unroll.valid) > 0),
                "multiplier": jnp.exp(log_multiplier),
            },
        )
