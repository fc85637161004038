"""The intrinsic reward of Badia et al. (2020), "Never Give Up", under a feed-forward Q."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp

from eddict.errors import UsageError
from eddict.learning.method import Heads, Intent, Lesson, Step
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts import novelty
from eddict.settings import setting

CLUSTER_DISTANCE = 0.008
KERNEL_EPSILON = 1e-4
PSEUDO_COUNT = 1e-3
MAX_SIMILARITY = 8.0
MAX_LIFELONG_FACTOR = 5.0
DISTILLED_SIZE = 128
_PAPER = {"embedding_size": 32, "episode_memory": 30_000, "reward_scale": 0.3}


class Memory(NamedTuple):
    """One episode's, in each of B environments."""

    embeddings: jax.Array  # [B, capacity, E]: a ring
    steps: jax.Array  # int [B]
    distance_sum: jax.Array  # [B], over the neighbours found so far
    distance_count: jax.Array  # [B]


def episodic_bonus(relative_distances: jax.Array) -> jax.Array:
    """From [B, k] squared distances over their running mean; infinite where none was found."""
    x = jnp.maximum(relative_distances - CLUSTER_DISTANCE, 0)
    similarity = jnp.sqrt(jnp.sum(KERNEL_EPSILON / (x + KERNEL_EPSILON), axis=-1)) + PSEUDO_COUNT
    counts = jnp.isfinite(x).any(-1) & (similarity <= MAX_SIMILARITY)
    return jnp.where(counts, 1 / similarity, 0)


@dataclass(frozen=True)
class Ngu(novelty.NoveltyMethod):
    """Pays for novelty within the episode, times a factor for novelty over all of training."""

    embedding_size: int = setting(16, "the size of the method's features", 1, 8192)
    neighbours: int = setting(10, "k, the nearest neighbours that are counted", 1, 256)
    episode_memory: int = setting(1000, "steps that an episode remembers", 256, 10**6)
    sine_frequency: float = setting(0.0, low=0)  # ω: if not 0, features x are sin ωx

    presets = {
        "paper": novelty.UNSTANDARDISED | _PAPER,
        "fast world": {
            **novelty.SOFT,
            "sine_frequency": 15,
            "episode_memory": 256,
            "normalise": False,  # this and the next are for its RND, and as in `Rnd`
            "replay_size": 65_536,
        },
    }

    def heads(self, parts: Parts) -> Heads:
        return {
            "embedding": parts.network(self.embedding_size),
            "inverse": parts.head(parts.spaces.action_size or parts.spaces.num_actions),
            "teacher": parts.network(DISTILLED_SIZE, frozen=True, stack=1),
            "student": parts.network(DISTILLED_SIZE, stack=1),
            "moments": novelty.Moments(),
        }

    def memory(self, n: int) -> Memory:
        ring = jnp.zeros((n, self.episode_memory, self.embedding_size))
        return Memory(ring, jnp.zeros(n, jnp.int32), jnp.zeros(n), jnp.zeros(n))

    def act(self, heads: Heads, memory: Memory, step: Step) -> Intent:
        embedding = heads["embedding"](step.frames)  # [B, 1, E]
        distances = jnp.sum((memory.embeddings - embedding) ** 2, axis=-1)
        filled = jnp.arange(self.episode_memory) < memory.steps[:, None]
        nearest = -jax.lax.top_k(jnp.where(filled, -distances, -jnp.inf), self.neighbours)[0]
        found = jnp.isfinite(nearest)
        total = memory.distance_sum + nearest.sum(-1, where=found)
        count = memory.distance_count + found.sum(-1)
        mean = total / jnp.maximum(count, 1) + 1e-20
        rows, slot = jnp.arange(len(embedding)), memory.steps % self.episode_memory
        ring = memory.embeddings.at[rows, slot].set(embedding[:, 0])
        return Intent(
            condition=step.features[:, :0],
            record=episodic_bonus(nearest / mean[:, None]),
            memory=Memory(ring, memory.steps + 1, total, count),
        )

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        raise UsageError("ngu's reward depends on the whole episode so far, not on one step")

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        """A state's bonus is paid on the step that leaves it, when the actor has it."""
        inverse_loss, metrics = novelty.inverse_dynamics(
            heads, unroll, heads["embedding"](unroll.frames)
        )
        left = unroll._replace(frames=unroll.frames[:, :-1])  # so both factors are of one state
        error = novelty.distillation_error(heads, left, self.sine_frequency)
        mean, deviation = heads["moments"](error, unroll.valid)
        lifelong = jnp.clip(1 + (error - mean) / deviation, 1, MAX_LIFELONG_FACTOR)
        reward = unroll.record * lifelong
        loss = unroll.mean(error)
        return self.lesson(unroll, reward, loss + inverse_loss, error=loss, **metrics)
