"""What the novelty methods share: running statistics, two losses, and their kind of lesson."""

from dataclasses import dataclass, replace

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from eddict.learning.method import Heads, Lesson, Method
from eddict.learning.normaliser import STATS
from eddict.learning.unroll import Unroll
from eddict.settings import setting

HORIZON = 100  # updates that running statistics remember; novelty fades, so they must forget
RETURN_DISCOUNT = 0.99
# For presets: the papers' rewards, and a policy that does not settle on a maze's most novel spot.
UNSTANDARDISED: dict[str, object] = {"standardise": False, "normalise": True}
SOFT: dict[str, object] = {"action_entropy": 0.08, "discount": 0.95}


class Moments(nn.Module):
    """The running mean and deviation of the values that it is shown."""

    def setup(self) -> None:
        self.count = self.variable(STATS, "count", jnp.zeros, ())
        self.mean = self.variable(STATS, "mean", jnp.zeros, ())
        self.variance = self.variable(STATS, "variance", jnp.zeros, ())

    def __call__(self, values: jax.Array, valid: jax.Array) -> tuple[jax.Array, jax.Array]:
        if not (self.is_initializing() or self.is_mutable_collection(STATS)):
            return self.mean.value, jnp.sqrt(self.variance.value) + 1e-12
        values = jax.lax.stop_gradient(values)
        share = 1 / jnp.minimum(self.count.value + 1, HORIZON)
        mean = self.mean.value + share * (values.mean(where=valid) - self.mean.value)
        spread = jnp.mean((values - mean) ** 2, where=valid)
        variance = self.variance.value + share * (spread - self.variance.value)
        if not self.is_initializing():
            self.count.value += 1
            self.mean.value, self.variance.value = mean, variance
        return mean, jnp.sqrt(variance) + 1e-12


def running_returns(rewards: jax.Array, start: jax.Array) -> jax.Array:
    """u_t = 0.99 u_{t-1} + r_t along each row of [B, T] rewards, from u = `start`."""
    age = jnp.arange(rewards.shape[1])
    weights = jnp.triu(RETURN_DISCOUNT ** jnp.maximum(age - age[:, None], 0))
    return rewards @ weights + start * RETURN_DISCOUNT ** (age + 1)


class ReturnScaler(nn.Module):
    """Divides rewards by the deviation of their running return, and does not centre them."""

    @nn.compact
    def __call__(self, rewards: jax.Array, valid: jax.Array) -> jax.Array:
        # Replay does not know what came before an unroll, so each starts from the usual return.
        usual = Moments()(rewards, valid)[0] / (1 - RETURN_DISCOUNT)
        deviation = Moments()(running_returns(rewards, usual), valid)[1]
        return rewards / jnp.maximum(deviation, 1e-3 * usual)  # even if all rewards are equal


def sine_features(features: jax.Array, sine_frequency: float) -> jax.Array:
    """A random network of few inputs is so smooth that one place teaches all the others."""
    return jnp.sin(sine_frequency * features) if sine_frequency else features


def distillation_error(heads: Heads, unroll: Unroll, sine_frequency: float = 0.0) -> jax.Array:
    """[B, T]: how badly `student` imitates the frozen `teacher` on each step's newest frame."""
    frames = unroll.frames[:, -unroll.steps :].clip(-5, 5)
    return jnp.mean(
        (heads["student"](frames) - sine_features(heads["teacher"](frames), sine_frequency)) ** 2,
        axis=-1,
    )


def inverse_dynamics(
    heads: Heads, unroll: Unroll, embeddings: jax.Array, magnify: float = 0.0
) -> tuple[jax.Array, dict[str, jax.Array]]:
    """The loss of the `inverse` head at telling each action from [B, T + 1, E] embeddings."""
    before, after = embeddings[:, :-1], embeddings[:, 1:]
    second = magnify * (after - before) if magnify else after
    logits = heads["inverse"](jnp.concatenate([before, second], axis=-1))
    if unroll.actions.ndim > 2:  # real-valued, and predicted as they are
        error = unroll.mean(jnp.mean((logits - unroll.actions) ** 2, axis=-1))
        return error, {"action_error": error}
    loss = unroll.mean(optax.softmax_cross_entropy_with_integer_labels(logits, unroll.actions))
    return loss, {"action_accuracy": unroll.mean(logits.argmax(-1) == unroll.actions)}


@dataclass(frozen=True)
class NoveltyMethod(Method):
    """Q has no skill, and its return runs on through the ends of unrolls and of episodes."""

    embedding_size: int = setting(32, "the size of the method's features", 1, 8192)
    standardise: bool = setting(True)  # give each batch's rewards mean 0 and deviation 0.1

    reads_real_actions = True

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        return replace(self, standardise=False).learn(heads, unroll, features).reward[:, 0]

    def lesson(
        self, unroll: Unroll, bonus: jax.Array, loss: jax.Array, **metrics: jax.Array
    ) -> Lesson:
        reward, metrics["bonus"] = bonus, unroll.mean(bonus)
        if self.standardise:
            # No return ever ends, so a shift changes no policy, and Q is spared a large constant.
            score = (bonus - metrics["bonus"]) / (bonus.std(where=unroll.valid) + 1e-20)
            reward = 0.1 * score.clip(-5, 5)
        no_skill = jnp.zeros((len(reward), unroll.steps + 1, 0))
        return Lesson(no_skill, reward, jnp.ones_like(reward), loss, metrics)
