"""A deterministic policy and its critic, for real-valued actions.

As in DDPG (Lillicrap et al., 2016) the policy climbs the critic, which learns n-step returns. Layer
normalisation and a low expectile keep the critic from overestimating, so that it needs no twin.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.learners.interface import Learner, Metrics
from eddict.learning.method import Intent, Lesson
from eddict.learning.normaliser import STATS, Fade
from eddict.learning.parts import Head, NetworkSettings
from eddict.learning.returns import n_step_returns
from eddict.learning.unroll import Unroll
from eddict.settings import setting

if TYPE_CHECKING:
    from eddict.learning.network import Network

TARGET_NOISE = 0.1  # so that a narrow peak of the critic does not count, as in TD3
MAX_ERROR_RATIO = 5.0
PENALTY_UPDATES = 8000  # after which the action penalty is halved
ACTION_GAIN = 2.0  # so that an action is as loud an input as a normalised observation


class Clock(nn.Module):
    """Counts the updates."""

    @nn.compact
    def __call__(self) -> jax.Array:
        count = self.variable(STATS, "count", jnp.zeros, ())
        count.value += not self.is_initializing()
        return count.value


class GatedHead(nn.Module):
    """Its first layer multiplies its inputs, as turning a direction into a body's frame needs."""

    settings: NetworkSettings
    size: int

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        s = self.settings
        value, gate = (nn.Dense(s.width, dtype=s.dtype)(x) for _ in range(2))
        return Head(s, self.size, s.layer_norm)(nn.relu(value) * (1 + gate))


@dataclass(frozen=True)
class ActorCritic(Learner):
    """The policy is tanh of a network's output. It explores by Gaussian noise of variance ε."""

    return_steps: int = setting(3, "n, the rewards in a target before it bootstraps", 1, 1000)
    sampled_steps: int = setting(4, "of each replayed unroll, the steps that are learned", 1, 1000)
    expectile: float = setting(
        0.35, "the expectile of the return that the critic learns; 0.5 is the mean", 0, 1
    )
    action_penalty: float = setting(0.22, "weight of the squared action before its tanh", 0)
    fade_steps: float = setting(0.0, "hide entries whose deviation is over this many steps", 0)

    real_actions = True

    def layers(self, net: "Network") -> dict[str, nn.Module | None]:
        # A task may depend on any entry. It has this setting only for its guide.
        fades = self.fade_steps and not (net.spaces.is_image or net.method.reads_reward)
        return {
            "actor": GatedHead(net.settings, net.spaces.action_size),
            "critic": GatedHead(net.settings, 1),
            "clock": Clock(),
            "fade": Fade(self.fade_steps) if fades else None,
        }

    def has_torso(self, spaces: Spaces) -> bool:
        return spaces.is_image

    def features(self, net: "Network", frames: jax.Array, torso: jax.Array) -> jax.Array:
        return net.fade(frames, torso) if net.fade else torso

    def noise(
        self, rng: np.random.Generator, epsilons: np.ndarray, steps: int, spaces: Spaces
    ) -> Any:
        normal = rng.standard_normal((len(epsilons), steps, spaces.action_size), np.float32)
        return normal * np.sqrt(epsilons, dtype=np.float32)[:, None, None]

    def act(
        self, net: "Network", features: jax.Array, intent: Intent, noise: Any, allowed: Any
    ) -> jax.Array:
        state = jnp.concatenate([features, intent.condition], axis=-1)
        actions = jnp.clip(jnp.tanh(net.actor(state)) + (0 if noise is None else noise), -1, 1)
        return _weigh(net, state, actions, intent.bias) if jnp.ndim(intent.bias) else actions

    def loss(
        self,
        net: "Network",
        target: "Network | None",
        unroll: Unroll,
        features: jax.Array,
        lesson: Lesson,
    ) -> tuple[jax.Array, Metrics]:
        t, weight = self._sample(unroll)
        rewards, discount, later = n_step_returns(
            lesson.reward, self.discount * lesson.continuation, unroll.valid, t, self.return_steps
        )

        def state_at(features: jax.Array, t: jax.Array) -> jax.Array:
            return jnp.concatenate([_at(features, t), _at(lesson.condition, t)], axis=-1)

        state = state_at(features, t)
        following = state_at(target.embed(unroll.frames).learner if target else features, later)
        actions = jnp.tanh(net.actor(following))
        actions += TARGET_NOISE * jax.random.normal(net.make_rng(), actions.shape)
        value = _q((target or net).critic, following, actions.clip(-1, 1))
        returns = jax.lax.stop_gradient(rewards.ravel() + discount.ravel() * value)
        q = _q(net.critic, state, _at(unroll.actions, t))
        tilt = 2 * jnp.where(returns > q, self.expectile, 1 - self.expectile)
        td_loss = unroll.steps * jnp.mean(weight.ravel() * tilt * (returns - q) ** 2)
        # The policy has less to learn than the critic, so half the rows will do.
        half = state.reshape(*t.shape, -1)[::2].reshape(-1, state.shape[-1])
        state, error = jax.lax.stop_gradient((half, jnp.mean((returns - q) ** 2)))
        policy_loss = self._policy_loss(net, state, error)
        return td_loss + policy_loss, {"td_loss": td_loss, "value": q.mean()}

    def _sample(self, unroll: Unroll) -> tuple[jax.Array, jax.Array]:
        """[B, m] valid steps, evenly spaced, and weights under which all valid steps count alike.

        Neighbouring steps teach nearly the same, so a batch has a few steps of many unrolls. Rows
        are drawn at random, so their order can stand in for a random phase.
        """
        rows, count = len(unroll.valid), min(self.sampled_steps, unroll.steps)
        shares = (np.arange(count) + (np.arange(rows)[:, None] + 0.5) / rows) / count
        length = unroll.valid.sum(1, keepdims=True)
        t = (shares.astype(np.float32) * length).astype(jnp.int32)
        return t, jnp.broadcast_to(length / unroll.steps, t.shape)

    def _policy_loss(self, net: "Network", state: jax.Array, error: jax.Array) -> jax.Array:
        """The larger the critic's squared `error` is beside its slope, the smaller the actions.

        Following a slope that is mostly error drives actions to their bounds, which throws a body
        over. Both terms mean the same for rewards of any size.
        """
        raw = net.actor(state)
        critic, weights = net.critic.clone(parent=None), jax.lax.stop_gradient(net.critic.variables)

        def total(actions: jax.Array) -> jax.Array:
            return _q(lambda x: critic.apply(weights, x), state, actions).sum()

        slope = jax.grad(total)(jax.lax.stop_gradient(actions := jnp.tanh(raw)))
        power = jnp.mean(slope**2) + 1e-20
        ascent = slope * jax.lax.rsqrt(power) * (actions - jax.lax.stop_gradient(actions))
        penalty = self.action_penalty * jnp.minimum(error / power, MAX_ERROR_RATIO)
        penalty /= 1 + (net.clock() / PENALTY_UPDATES) ** 1.5
        return jnp.mean(penalty * raw**2 - ascent)


def _q(critic: Any, state: jax.Array, actions: jax.Array) -> jax.Array:
    return critic(jnp.concatenate([state, ACTION_GAIN * actions], axis=-1))[..., 0]


def _at(values: jax.Array, t: jax.Array) -> jax.Array:
    """[B, T, F] values at [B, m] steps -> [B m, F]."""
    chosen = jnp.asarray(values)[np.arange(len(t))[:, None], t]
    return chosen.reshape(t.size, values.shape[-1])


def _weigh(net: "Network", state: jax.Array, actions: jax.Array, bias: Any) -> jax.Array:
    """The best of the policy's action and the listed ones, under Q plus a method's [B, A] bias."""
    listed = np.array(net.spaces.action_vectors, np.float32)
    options = jnp.hstack([actions[:, None], jnp.broadcast_to(listed, (len(state), *listed.shape))])
    q = _q(net.critic, jnp.repeat(state[:, None], options.shape[1], axis=1), options)
    q += jnp.take_along_axis(bias, net.spaces.nearest_listed(options), axis=1)
    return options[np.arange(len(state)), q.argmax(1)]
