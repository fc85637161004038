"""The algorithm of EDDICT's paper, whose ablation differs only in its goal."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import numpy as np
import optax

from eddict.learning.method import Heads, Intent, Lesson, Method, Presets, Step
from eddict.learning.offsets import code_error, draw_offsets
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.settings import setting

SMALL_CHANGE = 0.1  # the slowness penalty is quadratic up to this change of code, then linear


def _mean(values: jax.Array, where: jax.Array) -> jax.Array:
    """Of no values, 0."""
    return jnp.sum(values * where) / jnp.maximum(jnp.sum(jnp.ones_like(values) * where), 1)


@dataclass(frozen=True)
class OffsetMethod(Method, ABC):
    """All of EDDICT but the choice of goal, which its ablation makes differently."""

    code_dim: int = setting(2, "d, the dimension of a code", 1, 64)
    offsets: Literal["ball", "gaussian"] = setting("ball", "the distribution of Δ in training")
    relative_goal: bool = setting(True, "give Q the way left to go, z - f(s), and the time left")
    dense_reward: bool = setting(True, "pay for each step's progress, not for the final miss")
    slowness: float = setting(0.0, "weight of a penalty on each step's change of code", 0)
    centring: float = setting(0.0, "weight of a pull of each episode's first code to 0", 0)
    haste: float = setting(0.0, "extra discount on each step, so that options go straight", 0, 1)

    presets: ClassVar[Presets] = {
        "paper": {"relative_goal": False, "dense_reward": False},
        "fast world": {"slowness": 0.5, "haste": 0.1},
        "fast atari": {"slowness": 3.0},
        "fast gymnasium": {"slowness": 6.0, "centring": 0.02},
        "fast gymnasium pixels": {"slowness": 3.0, "haste": 0.1, "centring": 0.12},
    }

    @property
    def offset_dim(self) -> int:
        return self.code_dim

    @abstractmethod
    def goal(self, code: Any, offset: Any) -> Any: ...

    def heads(self, parts: Parts) -> Heads:
        return {"predictor": parts.head(self.code_dim)}

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        return heads["predictor"](features)

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return draw_offsets(rng, n, self.code_dim, self.offsets)

    def memory(self, n: int) -> Any:
        return jnp.zeros((n, self.code_dim))  # the goal of the running option

    def act(self, heads: Heads, memory: jax.Array, step: Step) -> Intent:
        return self.pursue(heads["predictor"](step.features), memory, step)

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        return self.judge(heads["predictor"](features), unroll)

    def pursue(self, code: jax.Array, goal: jax.Array, step: Step) -> Intent:
        """Heads from `code` for the running option's `goal`, or for a new one."""
        goal = jnp.where(step.begins, self.goal(code, step.draw), goal)
        condition = self._condition(goal, code, step.elapsed)
        # Replay keeps Δ and never z, which would go stale as f changes.
        return Intent(condition, record=step.draw, memory=goal)

    def judge(self, codes: jax.Array, unroll: Unroll) -> Lesson:
        """The lesson of options that passed through [B, T + 1, d] `codes`."""
        goal = self.goal(codes[:, :1], unroll.record[:, :1])  # [B, 1, d]
        miss = jnp.sum((goal - codes) ** 2, axis=-1)  # [B, T + 1]
        predictor_loss = _mean(unroll.at_end(miss), where=jnp.logical_not(unroll.steered))
        change = optax.huber_loss(jnp.diff(codes, axis=1), delta=SMALL_CHANGE).sum(-1)
        # What stays fixed through an episode cancels out of the miss, so only this removes it.
        off_centre = _mean(jnp.sum(codes[:, 0] ** 2, axis=-1), where=unroll.first)
        elapsed = jnp.linspace(0, 1, unroll.steps + 1)[:, None]
        return Lesson(
            condition=self._condition(goal, codes, elapsed),
            # The dense rewards sum to the sparse one plus the first miss, which no action changes.
            reward=-jnp.diff(miss) if self.dense_reward else -miss[:, 1:] * unroll.last,
            continuation=(1 - self.haste) * ~unroll.last,
            loss=predictor_loss + self.slowness * unroll.total(change) + self.centring * off_centre,
            metrics={"code_error": code_error(predictor_loss, self.code_dim)},
        )

    def _condition(self, goal: jax.Array, code: jax.Array, elapsed: jax.Array) -> jax.Array:
        if not self.relative_goal:
            return jnp.broadcast_to(goal, code.shape)
        time_left = jnp.broadcast_to(1 - elapsed, (*code.shape[:-1], 1))
        return jnp.concatenate([goal - code, time_left], axis=-1)
