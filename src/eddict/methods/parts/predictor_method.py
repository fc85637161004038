"""The algorithm of EDDICT's paper, whose ablation differs only in its goal."""

from dataclasses import dataclass
from typing import Any, Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from eddict.envs.spec import Spaces
from eddict.learning.method import Heads, Intent, Lesson, Step
from eddict.learning.parts import Parts
from eddict.learning.position.estimator import STRIDE, PositionEstimator, without_jumps
from eddict.learning.position.keypoint import Keypoint
from eddict.learning.position.slow_map import SlowMap
from eddict.learning.position.sparse_map import SparseMap
from eddict.learning.unroll import Unroll
from eddict.methods.parts.offset_method import STEERING, OffsetMethod, masked_mean
from eddict.settings import setting

SMALL_CHANGE = 0.1  # the slowness penalty is quadratic up to this change of code, then linear
SLOW_STRIDE = 0.045  # one option goes about 1, however fast the body has become
ESTIMATORS = {"sparse": SparseMap, "slow": SlowMap, "keypoint": Keypoint}
_SPARSE = {**STEERING, "predictor": "sparse", "slowness": 1.0, "centring": 0}


class ScaledPosition(nn.Module):
    """A position estimator, times a learned length of its usual step along each axis."""

    estimator: type[PositionEstimator]
    spaces: Spaces
    dim: int

    def setup(self) -> None:
        self.map = self.estimator(self.spaces, self.dim)
        if self.estimator is not SlowMap:
            self.gain = self.param("gain", nn.initializers.zeros, self.dim)

    def __call__(self, frames: jax.Array) -> jax.Array:
        return self.map(frames) * self.stride

    @property
    def stride(self) -> jax.Array | float:
        """Bounded, or an axis that can seldom be moved would shrink until the policy ignored it."""
        if self.estimator is SlowMap:
            return SLOW_STRIDE
        return STRIDE * 2 ** jnp.tanh(3 * self.gain)


@dataclass(frozen=True)
class PredictorMethod(OffsetMethod):
    """The code is a network's output, trained by gradients to minimise each option's miss."""

    predictor: Literal["dense", "sparse", "slow", "keypoint"] = setting(
        "dense", "f: an MLP, a few entries of a vector, its slowest, or a place on a screen"
    )
    inverse_share: float = setting(
        0.5, "unless f is dense: the inverse model's share of its loss", 0, 1
    )
    slowness: float = setting(0.0, "weight of a penalty on each step's change of code", 0)
    centring: float = setting(0.0, "weight of a pull of each episode's first code to 0", 0)

    presets = {
        "paper": {"relative_goal": False, "dense_reward": False},
        "fast world": {"slowness": 0.5, "option_discount_rate": 0.1},
        "fast atari": {**STEERING, "slowness": 10.0},
        "fast atari ram": {"predictor": "sparse"},
        "fast atari pixels": {"predictor": "keypoint"},
        "fast gymnasium": {"slowness": 6.0, "centring": 0.02},
        "fast gymnasium pixels": {"slowness": 3.0, "centring": 0.12, "option_discount_rate": 0.1},
        "fast gymnasium wide": _SPARSE,
        "fast q_lambda slow_entries": _SPARSE,
        "fast actor_critic state": {
            "predictor": "slow",
            "inverse_share": 0.3,
            "slowness": 0,
            "centring": 0,
            "squared_miss": False,
            "lasting_goal": True,
            "offset_stretch": 300.0,
            "hindsight": 0.08,
            "option_discount_rate": 0,
            "skill_persistence": 0.85,
            "max_stalls": 2,
            "fade_steps": 30,
        },
    }

    def heads(self, parts: Parts) -> Heads:
        if self.predictor == "dense":
            return {"predictor": parts.head(self.code_dim)}
        return {
            "predictor": ScaledPosition(ESTIMATORS[self.predictor], parts.spaces, self.code_dim)
        }

    def sees_bytes(self, spaces: Spaces) -> bool:
        return self.predictor != "dense"

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array:
        return heads["predictor"](features if self.predictor == "dense" else frames)

    def memory(self, n: int) -> Any:
        goal = super().memory(n)
        return goal if self.predictor == "dense" else {"goal": goal, "code": goal}

    def act(self, heads: Heads, memory: Any, step: Step) -> Intent:
        code = self.encode(heads, step.frames, step.features[:, None])[:, 0]
        if self.predictor == "dense":
            return self.pursue(code, memory, step)
        # The goal moves with a jump, or leaving a room would be the worst of moves.
        move = code - memory["code"]
        jump = move - without_jumps(move, heads["predictor"].stride)
        intent = self.pursue(code, memory["goal"] + jump, step)
        return intent._replace(memory={"goal": intent.memory, "code": code})

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        loss = 0.0 if self.predictor == "dense" else self._map_loss(heads, unroll)
        codes = self.encode(heads, unroll.frames, features)
        if self.predictor != "dense":  # from here on, the loss trains only its scale
            moves = without_jumps(jnp.diff(codes, axis=1), heads["predictor"].stride)
            codes = jnp.concatenate([codes[:, :1], moves], axis=1).cumsum(1)
        change = optax.huber_loss(jnp.diff(codes, axis=1), delta=SMALL_CHANGE).sum(-1)
        # What stays fixed through an episode cancels out of the miss, so only this removes it.
        off_centre = masked_mean(jnp.sum(codes[:, 0] ** 2, axis=-1), where=unroll.first)
        loss += self.final_miss(codes[:, 0], unroll.at_end(codes), unroll)
        loss += self.slowness * unroll.total(change)
        return self.score(codes, unroll)._replace(loss=loss + self.centring * off_centre)

    def _map_loss(self, heads: Heads, unroll: Unroll) -> jax.Array:
        """The inverse model finds an axis that the policy has not yet learned to move along."""
        fit, share = heads["predictor"].map.fit(unroll), self.inverse_share
        miss = self.final_miss(fit.first, fit.last, unroll)
        return (1 - share) * miss + share * fit.inverse_loss + fit.penalty
