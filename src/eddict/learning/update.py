"""One step of gradient descent on the learner's loss plus the method's."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from eddict.learning.learners.interface import Metrics
from eddict.learning.network import Network, Weights
from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll
from eddict.settings import setting


@dataclass(frozen=True)
class UpdateSettings:
    """The updates and the replay."""

    batch_size: int = setting(32, "unrolls in each update", 1, 65_536)
    learning_rate: float = setting(1e-3, "Adam's step size", 1e-12, 1)
    adam_epsilon: float = setting(1e-8, low=1e-16)  # Adam's ε
    weight_decay: float = setting(0.0, "decoupled weight decay, as in AdamW", 0, 100)
    reward_scale: float = setting(1.0, "multiplies the method's reward", 0)
    target_period: int = setting(1, "updates between copies to the target network", 1, 10**9)
    # Updates that the saved weights are averaged over.
    averaging: int = setting(200, low=1, high=10**9)
    replay_ratio: float = setting(4.0, "times that an unroll is replayed, on average", 1e-3, 1e3)
    replay_size: int = setting(2048, "unrolls that the replay holds", 1)
    success_share: float = setting(
        0.0, "task methods: share of each batch drawn from unrolls that led to a reward", 0, 1
    )
    replay_on: Literal["auto", "host", "device"] = setting(
        "auto", "where the replay lives; auto is the GPU if there is one and it fits"
    )

    @property
    def optimiser(self) -> optax.GradientTransformation:
        return optax.adamw(
            self.learning_rate, eps=self.adam_epsilon, weight_decay=self.weight_decay
        )


class LearnerState(NamedTuple):
    weights: Weights
    target: Weights | None  # None with a period of 1: it would always equal `weights`
    average: Weights  # recent `weights`, with the noise of single updates smoothed away
    optimiser: optax.OptState
    updates: jax.Array


def is_finite(state: LearnerState | Weights) -> bool:
    return all(np.isfinite(x).all() for x in jax.tree.leaves(state))


def objective(
    net: Network, settings: UpdateSettings, target: Weights | None, unroll: Unroll
) -> tuple[jax.Array, Metrics]:
    """The loss of a batch, for a network `net` that is bound to its weights."""
    features = net.embed(unroll.frames)
    lesson = net.method.learn(net.heads, net.as_method_sees(unroll, features), features.method)
    lesson = lesson._replace(
        condition=jax.lax.stop_gradient(lesson.condition),
        reward=settings.reward_scale * lesson.reward,
    )
    old = None if target is None else net.clone().bind(target)
    loss, metrics = net.learner.loss(net, old, unroll, features.learner, lesson)
    loss += lesson.loss
    return loss, {"loss": loss, **metrics, **lesson.metrics}


def initialise(
    network: Network, settings: UpdateSettings, key: jax.Array, unroll: Unroll
) -> LearnerState:
    """Fresh weights for every layer that the loss of `unroll` touches."""
    weights = network.init(key, settings, None, unroll, method=objective)
    target = weights if settings.target_period > 1 else None
    optimiser = settings.optimiser.init(weights["params"])
    return LearnerState(weights, target, weights, optimiser, jnp.int32(0))


def update(
    network: Network, settings: UpdateSettings, state: LearnerState, unroll: Unroll
) -> tuple[LearnerState, Metrics]:
    def observe_and_score(net: Network) -> tuple[jax.Array, Metrics]:
        net.observe(unroll.frames[:, -1])  # frames of one unroll are too alike to need them all
        return objective(net, settings, state.target, unroll)

    def loss_of(params: Weights) -> tuple[jax.Array, tuple[Metrics, Weights]]:
        (loss, metrics), stats = network.apply(
            {**state.weights, "params": params}, method=observe_and_score, mutable=STATS, rngs=noise
        )
        return loss, (metrics, stats)

    noise = jax.random.fold_in(jax.random.key(0), state.updates)  # for heads that call make_rng
    params = state.weights["params"]
    gradients, (metrics, stats) = jax.grad(loss_of, has_aux=True)(params)
    change, optimiser = settings.optimiser.update(gradients, state.optimiser, params)
    weights = {**stats, "params": optax.apply_updates(params, change)}
    updates = state.updates + 1
    target = state.target
    if target is not None:
        target = optax.periodic_update(weights, target, updates, settings.target_period)
    horizon = jnp.minimum(1 + updates // 10, settings.averaging)  # short while weights move fast
    average = optax.incremental_update(weights, state.average, 1 / horizon)
    return LearnerState(weights, target, average, optimiser, updates), metrics
