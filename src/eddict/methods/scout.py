"""EDDICT for observations that hold the agent's place, as Atari's RAM does.

Its predictor is a choice of entries, and so is exact. That lets it foresee single steps: it shuns
actions that risk its control, and when it explores it prefers those that lead off its own trail.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp

from eddict.errors import UsageError
from eddict.learning.method import Heads, Intent, Lesson, Presets, Step
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.axes import Axes
from eddict.methods.foresight import Foresight
from eddict.methods.offset_method import OffsetMethod
from eddict.methods.trail import Trail, walked
from eddict.settings import setting

HOLDS = 5  # random actions in each unroll of the survey
PROGRESS_SCALE = 3.0  # lifts a step's progress above Q's noise
ERRAND_CAUTION = 0.1  # the share of `caution` in an option that has a goal to meet
BOREDOM = 25.0  # steps in one place after which caution has halved


class Memory(NamedTuple):
    goal: jax.Array
    trail: Trail


@dataclass(frozen=True)
class Scout(OffsetMethod):
    """With a `survey` of 0 it is just `OffsetMethod`."""

    survey: int = setting(0, "replayed unrolls of random play that choose f; 0 trains a network", 0)
    caution: float = setting(600.0, "with survey: weight of an action's risk to control", 0)
    wanderlust: float = setting(12.0, "with survey: weight of a step's novelty, at the frontier", 0)

    presets: ClassVar[Presets] = {
        "fast ram": {"survey": 10_000, "haste": 0.2, "explore": "frontier", "frontier_share": 0.7}
    }

    def heads(self, parts: Parts) -> Heads:
        if not self.survey:
            return super().heads(parts)
        if (spaces := parts.spaces).is_image:
            raise UsageError("survey chooses entries of a vector, so it must be 0 for pixels")
        return {
            "axes": Axes(spaces.frame_size, spaces.num_actions, self.code_dim, self.survey),
            "foresight": Foresight(parts.settings, spaces.num_actions, self.code_dim),
        }

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        return heads["axes"](frames) if self.survey else super().encode(heads, frames, features)

    def memory(self, n: int) -> Any:
        goal = super().memory(n)
        return Memory(goal, Trail.empty(n, self.code_dim)) if self.survey else goal

    def act(self, heads: Heads, memory: Any, step: Step) -> Intent:
        if not self.survey:
            return super().act(heads, memory, step)
        code, outlook = heads["axes"](step.frames[:, -1]), heads["foresight"](step.features)
        # The goal moves with a jump, or leaving a room would be the worst of moves.
        intent = self.pursue(code, memory.goal + memory.trail.jump_to(code), step)
        trail = memory.trail.extend(code, outlook.helpless)

        danger = self.caution * outlook.risk / (1 + trail.staleness / BOREDOM)
        roaming = self.wanderlust * trail.novelty(outlook.move) - danger
        bias = jnp.where(jnp.reshape(step.steered, (-1, 1)), roaming, -ERRAND_CAUTION * danger)
        bias = jnp.where(heads["axes"].is_surveying(), _whim(step, bias.shape[1]), bias)
        return intent._replace(memory=Memory(intent.memory, trail), bias=bias)

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        if not self.survey:
            return super().learn(heads, unroll, features)
        codes, outlook = heads["axes"](unroll.frames), heads["foresight"](features)
        heads["axes"].observe(unroll)
        moves = walked(jnp.diff(codes, axis=1))
        lesson = self.judge(jnp.concatenate([codes[:, :1], moves], axis=1).cumsum(1), unroll)
        return lesson._replace(
            reward=PROGRESS_SCALE * lesson.reward,
            loss=outlook.loss(unroll, moves),
            metrics=lesson.metrics | {"helpless": unroll.mean(outlook.helpless[:, 1:])},
        )


def _whim(step: Step, num_actions: int) -> jax.Array:
    """A bias that forces a random action and holds it. The option's offset is its seed."""
    seeds = jax.lax.bitcast_convert_type(step.draw[:, 0].astype(jnp.float32), jnp.uint32)
    hold = jnp.floor(step.elapsed * HOLDS + 1e-4).astype(jnp.uint32)
    mixed = (seeds + hold) * jnp.uint32(0x9E3779B1)
    mixed = (mixed ^ mixed >> 15) * jnp.uint32(0x85EBCA6B)
    return 1e6 * jax.nn.one_hot((mixed >> 16) % num_actions, num_actions)
