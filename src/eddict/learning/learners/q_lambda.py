"""Peng's Q(λ), for a list of actions. It can also weigh the value of keeping control."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.control import Control, Prediction
from eddict.learning.learners.interface import Learner, Metrics
from eddict.learning.method import Intent, Lesson
from eddict.learning.parts import Head
from eddict.learning.position.estimator import PositionEstimator
from eddict.learning.position.keypoint import Keypoint
from eddict.learning.position.sparse_map import SparseMap
from eddict.learning.returns import q_lambda_returns
from eddict.learning.unroll import Unroll
from eddict.settings import setting

if TYPE_CHECKING:
    from eddict.learning.network import Network


@dataclass(frozen=True)
class QLambda(Learner):
    """Q has an output for each action."""

    trace_decay: float = setting(0.7, "λ of Peng's Q(λ)", 0, 1)
    action_entropy: float = setting(0.0, "α of soft Q(λ); 0 is Peng's Q(λ)", 0)
    action_gap: float = setting(0.0, "advantage learning: widens gaps by 1 / (1 - this)", 0, 0.99)
    risk_penalty: float = setting(
        0.0, "reward-free methods: weight of the value of control that an action gives up", 0
    )
    dueling: bool = setting(True)  # split Q into a value and advantages

    def layers(self, net: "Network") -> dict[str, nn.Module | None]:
        s, spaces = net.settings, net.spaces
        position = net.method.position(net.heads)
        has_control = self.risk_penalty and not net.method.reads_reward
        estimator = Keypoint if spaces.is_screen else SparseMap
        return {
            "q_condition": nn.Dense(s.width, dtype=s.dtype),
            "q_head": Head(s, spaces.num_actions + self.dueling, s.layer_norm),
            "own_position": estimator(spaces, 2) if has_control and not position else None,
            "control": Control(s, spaces, position.dim if position else 2) if has_control else None,
        }

    def features(self, net: "Network", frames: jax.Array, torso: jax.Array) -> jax.Array:
        if not net.control:
            return torso
        return jnp.concatenate([torso, net.control.sense(_position(net), frames)], axis=-1)

    def control_prediction(self, net: "Network", features: jax.Array) -> Prediction | None:
        return net.control(features) if net.control else None

    def q_values(self, net: "Network", features: jax.Array, condition: jax.Array) -> jax.Array:
        """[..., F] and [..., C] -> [..., actions]."""
        if condition.shape[-1]:
            features = jnp.concatenate([features, net.q_condition(condition)], axis=-1)
        out = net.q_head(features)
        if not self.dueling:
            return out
        value, advantages = out[..., :1], out[..., 1:]
        return value + advantages - advantages.mean(-1, keepdims=True)

    def noise(
        self, rng: np.random.Generator, epsilons: np.ndarray, steps: int, spaces: Spaces
    ) -> Any:
        return rng.random((len(epsilons), steps), np.float32) if self.action_entropy else None

    def act(
        self, net: "Network", features: jax.Array, intent: Intent, noise: Any, allowed: Any
    ) -> jax.Array:
        q = self.q_values(net, features, intent.condition) + intent.bias
        if net.control:
            q -= self.risk_penalty * net.control(features).risk
        q = _forbid(q, allowed)
        if not self.action_entropy or noise is None:
            return q.argmax(-1)
        below = jax.nn.softmax((q - q.max(-1, keepdims=True)) / self.action_entropy).cumsum(-1)
        # Rounding may leave the sum under 1, which must not choose a forbidden last action.
        quantile = noise[:, None] * (1 if allowed is None else below[:, -1:] * (1 - 1e-6))
        return (below[:, :-1] <= quantile).sum(-1)

    def loss(
        self,
        net: "Network",
        target: "Network | None",
        unroll: Unroll,
        features: jax.Array,
        lesson: Lesson,
    ) -> tuple[jax.Array, Metrics]:
        q = q_target = self.q_values(net, features, lesson.condition)
        if target:
            q_target = self.q_values(target, target.embed(unroll.frames).learner, lesson.condition)
        loss, metrics = jnp.zeros(()), {}
        if net.control:
            if net.own_position:
                fit = net.own_position.fit(unroll)
                loss += fit.inverse_loss + fit.penalty
            prediction = net.control(features)
            loss += net.control.loss(_position(net), prediction, unroll)
            metrics["uncontrollable"] = unroll.mean(prediction.uncontrollable[:, 1:])
            q_target -= self.risk_penalty * prediction.risk  # Q plans around what is too risky
        q_target = _forbid(q_target, unroll.allowed)
        returns = q_lambda_returns(
            r_t=lesson.reward,
            discount_t=self.discount * lesson.continuation,
            q_t=q_target[:, 1:],
            lambda_t=self.trace_decay * ~unroll.last,  # what follows the last step is padding
            alpha=self.action_entropy,
        )
        if self.action_gap:
            returns -= self.action_gap * (q_target[:, :-1].max(-1) - unroll.taken(q_target))
        td_loss = unroll.total((jax.lax.stop_gradient(returns) - unroll.taken(q)) ** 2)
        return td_loss + loss, {"td_loss": td_loss, **metrics}


def _position(net: "Network") -> PositionEstimator:
    """What the value of control takes for the agent's position."""
    position: Any = net.own_position or net.method.position(net.heads)
    return position


def _forbid(q: jax.Array, allowed: jax.Array | None) -> jax.Array:
    """Values under which no action is chosen that is not `allowed`. They stay finite."""
    return q if allowed is None else jnp.where(allowed, q, -1e9)
