"""Options that move by an offset in a code space, wherever the codes come from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.method import Heads, Intent, Lesson, Method, Step
from eddict.learning.offsets import code_error, draw_offsets
from eddict.learning.unroll import Unroll
from eddict.settings import setting

STEP = 0.03  # about how far a code moves in one step
LASTING_SCALE = 0.025  # of the rewards, since a lasting goal adds up so many more of them
AT_GOAL = 3.0  # steps from a lasting goal, at which the reward for staying there is halved
# For presets: the settings under which Q steers best.
STEERING: dict[str, object] = {
    "squared_miss": False,
    "hindsight": 0.3,
    "option_discount_rate": 0.07,
    "reward_scale": 0.3,
    "trace_decay": 0.5,
}


def masked_mean(values: jax.Array, where: jax.Array) -> jax.Array:
    """Of no values, 0."""
    return jnp.sum(values * where) / jnp.maximum(jnp.sum(jnp.ones_like(values) * where), 1)


@dataclass(frozen=True)
class OffsetMethod(Method, ABC):
    """Offsets, goals, Q's condition and its reward. A subclass supplies the codes."""

    code_dim: int = setting(2, "d, the dimension of a code", 1, 64)
    offsets: Literal["ball", "gaussian"] = setting("ball", "the distribution of Δ in training")
    relative_goal: bool = setting(True, "give Q the way left to go, z - f(s), and the time left")
    dense_reward: bool = setting(True, "pay for each step's progress, not for the final miss")
    squared_miss: bool = setting(True, "pay by the squared distance to the goal, not the distance")
    hindsight: float = setting(0.0, "share of replayed options that get a goal they passed", 0, 1)
    lasting_goal: bool = setting(False, "an option's return runs on past its K steps")
    time_limit: int = setting(0, low=0)  # the environment's, in steps
    offset_stretch: float = setting(1.0, "training offsets are up to this many times as long", 1)
    option_discount_rate: float = setting(
        0.0, "γ times 1 - this, so that options go straight", 0, 1
    )

    @property
    def offset_dim(self) -> int:
        return self.code_dim

    @abstractmethod
    def goal(self, code: Any, offset: Any) -> Any: ...

    def offsets_of(self, unroll: Unroll) -> Any:
        return unroll.record[:, 0]

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        offsets = draw_offsets(rng, n, self.code_dim, self.offsets)
        if self.offset_stretch > 1:
            offsets *= self.offset_stretch ** rng.random((n, 1), np.float32)
        return offsets

    @property
    def longest_offset(self) -> float:
        return self.offset_stretch

    def memory(self, n: int) -> Any:
        return jnp.zeros((n, self.code_dim))  # the goal of the running option

    def pursue(self, code: jax.Array, goal: jax.Array, step: Step) -> Intent:
        """Heads from `code` for the running option's `goal`, or for a new one."""
        goal = jnp.where(step.begins, self.goal(code, step.draw), goal)
        condition = self._condition(goal, code, step.elapsed)
        # Replay keeps Δ and never z, which would go stale as f changes.
        return Intent(condition, record=step.draw, memory=goal)

    def score(self, codes: jax.Array, unroll: Unroll) -> Lesson:
        """Q's lesson from options that passed through [B, T + 1, d] `codes`. Its loss is 0."""
        goal = self._relabel(self.goal(codes[:, :1], unroll.record[:, :1]), codes, unroll)
        squared = jnp.sum((goal - codes) ** 2, axis=-1)
        distance = jnp.sqrt(squared) / STEP  # by this, a step pays as much near the goal as afar
        miss = squared if self.squared_miss else distance
        elapsed = jnp.linspace(0, 1, unroll.steps + 1)[:, None]
        error = self.final_miss(codes[:, 0], unroll.at_end(codes), unroll)
        ends = unroll.last
        if self.lasting_goal:  # it ends only with an option that is cut short, and not by the clock
            length = unroll.valid.sum(1, keepdims=True)
            ends &= (length < unroll.steps) & (length != self.time_limit % unroll.steps)
        # The dense rewards sum to the sparse one plus the first miss, which no action changes.
        reward = -jnp.diff(miss) if self.dense_reward else -miss[:, 1:] * unroll.last
        if self.lasting_goal:  # progress alone pays the same for a near goal however late it comes
            reward = LASTING_SCALE * (reward + AT_GOAL / (AT_GOAL + distance[:, 1:]))
        return Lesson(
            condition=self._condition(goal, codes, elapsed),
            reward=reward,
            continuation=(1 - self.option_discount_rate) * ~ends,
            loss=jnp.zeros(()),
            metrics={"code_error": code_error(error, self.code_dim)},
        )

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        """How much nearer the step comes to the goal of an option that begins with it."""
        codes: Any = self.encode(heads, unroll.frames, features)
        distance = jnp.linalg.norm(self.goal(codes[:, :1], unroll.record) - codes, axis=-1)
        return distance[:, 0] - distance[:, 1]

    def final_miss(self, first: jax.Array, last: jax.Array, unroll: Unroll) -> jax.Array:
        """The mean of ‖z - f(s_K)‖², from [B, d] codes, over the offsets that the prior drew."""
        offsets = unroll.record[:, 0]
        if self.offset_stretch > 1:  # what lies beyond the unit ball is not meant to be reached
            offsets /= jnp.maximum(jnp.linalg.norm(offsets, axis=-1, keepdims=True), 1)
        miss = jnp.sum((self.goal(first, offsets) - last) ** 2, axis=-1)
        return masked_mean(miss, where=jnp.logical_not(unroll.steered))

    def _relabel(self, goals: jax.Array, codes: jax.Array, unroll: Unroll) -> jax.Array:
        """Gives the first rows, which are as random as any, goals near codes that they passed."""
        rows = np.arange(int(self.hindsight * len(codes)))
        passed = codes[rows, np.linspace(unroll.steps, 1, len(rows)).astype(int)]
        return jnp.asarray(goals).at[rows, 0].set(passed + STEP * unroll.record[rows, 0])

    def _condition(self, goal: jax.Array, code: jax.Array, elapsed: jax.Array) -> jax.Array:
        if not self.relative_goal:
            return jnp.broadcast_to(goal, code.shape)
        way, time_left = goal - code, jnp.broadcast_to(1 - elapsed, (*code.shape[:-1], 1))
        if self.lasting_goal:
            time_left = time_left[..., :0]
        if self.squared_miss:
            return jnp.concatenate([way, time_left], axis=-1)
        # Progress in distance depends on the direction, and on the last few steps of the way.
        distance = jnp.linalg.norm(way, axis=-1, keepdims=True) / STEP
        near = [way / STEP / (distance + 1 / 3), jnp.tanh(way / STEP / 2), 2 / (distance + 2)]
        if self.offset_stretch > 1:  # one far goal is much like another
            way /= 1 + distance * STEP
        return jnp.concatenate([2 * x for x in (*near, way)] + [time_left], axis=-1)
