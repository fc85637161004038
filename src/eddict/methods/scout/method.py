"""Scout: EDDICT's options in worlds where the agent's position can be found, as in Atari's games.

Its code is not trained. A warm-up of random play locates the agent by counting, so the code is
sharp. That lets it predict single steps: it shuns actions that risk its control, and when it
explores it prefers those that lead where the episode has not been.
"""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import jax
import jax.numpy as jnp

from eddict.envs.spec import Spaces
from eddict.errors import UsageError
from eddict.learning.control import Prediction
from eddict.learning.method import Heads, Intent, Lesson, Step
from eddict.learning.parts import Parts
from eddict.learning.position.pixels import CLOSE
from eddict.learning.unroll import Unroll
from eddict.methods.parts.offset_method import STEERING, OffsetMethod
from eddict.methods.scout.avatar import Avatar
from eddict.methods.scout.axes import Axes
from eddict.methods.scout.dynamics import DynamicsHeads
from eddict.methods.scout.episodic_counts import EpisodicCounts, walked
from eddict.methods.scout.estimator import STRIDE, CountingEstimator
from eddict.methods.scout.lifelong_counts import LifelongCounts
from eddict.settings import setting

OTHERS = 32  # bytes that `egocentric` watches
PROGRESS_SCALE = 3.0  # lifts a step's progress above Q's noise
GOAL_RISK_SHARE = 0.1  # the share of `risk_weight` in an option that has a goal to meet
PATIENCE = 25.0  # steps in one place after which the risk's weight has halved
PACE_STEPS = 10  # that `momentum_bonus` looks back over


class Memory(TypedDict):
    goal: jax.Array
    counts: EpisodicCounts
    pace: NotRequired[jax.Array]  # [B, d], with `momentum_bonus`: the recent mean move, in strides


@dataclass(frozen=True)
class Scout(OffsetMethod):
    """An action maximises Q plus hand-made terms for risk, novelty and momentum."""

    warm_up: int = setting(4_000, "replayed unrolls of random play that choose the code", 1)
    holds: int = setting(5, low=1, high=1000)  # held random actions in each unroll
    egocentric: bool = setting(False, "its heads also see the world from the agent's place")
    risk_weight: float = setting(600.0, "weight of an action's risk to control", 0)
    control_discount: float = setting(0.97, "γ of the value of control", 0, 0.999)
    lifelong_bonus: float = setting(0.0, "how much more control is worth in rare places", 0, 1)
    episodic_bonus: float = setting(12.0, "weight of a step's novelty, at the frontier", 0)
    momentum_bonus: float = setting(0.0, "weight of keeping on in the same direction", 0)
    random_action_bonus: float = setting(
        0.0, "weight of a held random action, where it has lingered", 0
    )

    presets = {
        "paper": {"relative_goal": False, "dense_reward": False},
        "fast world": {"option_discount_rate": 0.1},
        "fast gymnasium pixels": {"option_discount_rate": 0.1},
        "fast atari": {
            "risk_penalty": 0.0,  # it has `risk_weight` instead
            "egocentric": True,
            "control_discount": 0.98,
            "lifelong_bonus": 0.7,
            "momentum_bonus": 5.0,
            "random_action_bonus": 10.0,
            "option_discount_rate": 0.2,
            "explore": "frontier",
            "frontier_share": 0.7,
        },
        "fast atari ram": {"warm_up": 8_000, "batch_size": 32, "replay_ratio": 3},
        # Trips need short legs, and a policy that steers well and dares to pass an enemy.
        "fast atari ram graph": {
            **STEERING,
            "reward_scale": 0.1,
            "risk_weight": 300.0,
            "option_steps": 10,
            "holds": 2,
            "warm_up": 40_000,
            "batch_size": 64,
            "replay_ratio": 10,
            "replay_size": 65_536,
        },
        "fast atari pixels": {"warm_up": 5_000, "replay_ratio": 2, "replay_size": 16_384},
    }

    def goal(self, code: Any, offset: Any) -> Any:
        return code + offset

    def sees_bytes(self, spaces: Spaces) -> bool:
        return self.egocentric or spaces.is_image

    def heads(self, parts: Parts) -> Heads:
        """Saved weights go by these names."""
        return {
            "axes": self._estimator(parts.spaces),
            "foresight": DynamicsHeads(parts.settings, parts.spaces.num_actions, self.code_dim),
            "rarity": LifelongCounts(),
        }

    def unready(self, heads: Heads) -> str | None:
        if not heads["axes"].is_warming_up():
            return None
        return (
            f"scout is still in its warm-up ({int(heads['axes'].seen.value):,} of {self.warm_up:,} "
            f"replayed unrolls), so it has no map and acts at random"
        )

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        return heads["axes"](frames)

    def control_prediction(
        self, heads: Heads, frames: jax.Array, features: jax.Array
    ) -> Prediction:
        return self._look(heads, frames, features)[1]

    def memory(self, n: int) -> Any:
        goal = super().memory(n)
        memory = Memory(goal=goal, counts=EpisodicCounts.empty(n, self.code_dim))
        return memory | {"pace": jnp.zeros_like(goal)} if self.momentum_bonus else memory

    def act(self, heads: Heads, memory: Any, step: Step) -> Intent:
        seen = self._look(heads, step.frames, step.features[:, None])
        code, prediction = jax.tree.map(lambda x: x[:, 0], seen)
        # The goal moves with a jump, or leaving a room would be the worst of moves.
        intent = self.pursue(code, memory["goal"] + memory["counts"].jump_to(code), step)
        after = Memory(
            goal=intent.memory, counts=memory["counts"].extend(code, prediction.uncontrollable)
        )
        if self.momentum_bonus:
            move = walked(code - memory["counts"].code) / STRIDE
            after["pace"] = memory["pace"] + (move - memory["pace"]) / PACE_STEPS

        random_action = _held_action(step, self.holds, prediction.risk.shape[1])
        bias = self._bias(prediction, after, random_action, jnp.reshape(step.steered, (-1, 1)))
        bias = jnp.where(heads["axes"].is_warming_up(), 1e6 * random_action, bias)
        return intent._replace(memory=after, bias=bias)

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        codes, prediction = self._look(heads, unroll.frames, features)
        heads["axes"].observe(unroll)
        moves = walked(jnp.diff(codes, axis=1))
        worth: jax.Array | float = 1.0
        if self.lifelong_bonus:
            worth -= self.lifelong_bonus * (1 - heads["rarity"](codes[:, 1:], unroll.valid))
        lesson = self.score(jnp.concatenate([codes[:, :1], moves], axis=1).cumsum(1), unroll)
        return lesson._replace(
            reward=PROGRESS_SCALE * lesson.reward,
            loss=prediction.control_loss(unroll, worth, self.control_discount)
            + prediction.motion_loss(unroll, moves / STRIDE, heads["axes"].tremor / STRIDE),
            metrics=lesson.metrics
            | {"uncontrollable": unroll.mean(prediction.uncontrollable[:, 1:])},
        )

    def _look(
        self, heads: Heads, frames: jax.Array, features: jax.Array
    ) -> tuple[jax.Array, Prediction]:
        codes = heads["axes"](frames)
        around = heads["axes"].surroundings(frames, codes) if self.egocentric else None
        return codes, heads["foresight"](features, codes, around)

    def _bias(
        self, prediction: Prediction, memory: Memory, random_action: jax.Array, steered: jax.Array
    ) -> jax.Array:
        """[B, A]: what is added to Q."""
        lingering = 1 + memory["counts"].visits_here / PATIENCE
        danger = self.risk_weight * prediction.risk / lingering
        bonus = self.episodic_bonus * memory["counts"].novelty(STRIDE * prediction.move)
        # Random actions get it out of the loops that a wrong forecast would hold it in for ever.
        bonus += self.random_action_bonus * jnp.log(lingering) * random_action
        if self.momentum_bonus:
            bonus += self.momentum_bonus * jnp.sum(prediction.move * memory["pace"][:, None], -1)
        return jnp.where(steered, bonus - danger, -GOAL_RISK_SHARE * danger)

    def _estimator(self, spaces: Spaces) -> CountingEstimator:
        if self.sees_bytes(spaces) and spaces.dtype != "uint8":
            raise UsageError("egocentric needs observations of bytes; choose egocentric false")
        if not spaces.is_image:
            others = min(OTHERS, spaces.frame_size) if self.egocentric else 0
            sizes = spaces.frame_size, self.code_dim, others
            return Axes(spaces.num_actions, self.warm_up, *sizes, self.sees_bytes(spaces))
        if self.code_dim != 2 or min(spaces.frame_shape[:2]) <= CLOSE:
            raise UsageError(
                f"a warm-up of pixels finds a place on a screen of more than {CLOSE}x{CLOSE}, "
                f"so code_dim must be 2; otherwise choose method eddict"
            )
        return Avatar(spaces.num_actions, self.warm_up, spaces.stack)


def _held_action(step: Step, holds: int, num_actions: int) -> jax.Array:
    """[B, A], one-hot: a random action, which is held. The option's offset is its seed."""
    seeds = jax.lax.bitcast_convert_type(step.draw[:, 0].astype(jnp.float32), jnp.uint32)
    hold = jnp.floor(step.elapsed * holds + 1e-4).astype(jnp.uint32)
    mixed = (seeds + hold) * jnp.uint32(0x9E3779B1)  # a hash, since acting has no random key
    mixed = (mixed ^ mixed >> 15) * jnp.uint32(0x85EBCA6B) >> 16
    return jax.nn.one_hot(mixed % num_actions, num_actions)
