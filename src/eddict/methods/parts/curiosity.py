"""Burda et al. (2019), "Large-Scale Study of Curiosity-Driven Learning": both variants' core."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.learning.method import Heads
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.novelty import UNSTANDARDISED, NoveltyMethod, ReturnScaler, sine_features
from eddict.settings import setting

PAPER = UNSTANDARDISED | {"embedding_size": 512, "forward_blocks": 4}


class ForwardModel(nn.Module):
    """Predicts the next features. Every layer is told the action."""

    num_actions: int
    width: int
    blocks: int

    @nn.compact
    def __call__(self, features: jax.Array, actions: jax.Array) -> jax.Array:
        action = actions if actions.ndim > 2 else jax.nn.one_hot(actions, self.num_actions)

        def dense(x: jax.Array, size: int = self.width) -> jax.Array:
            return nn.Dense(size)(jnp.concatenate([x, action], axis=-1))

        x = nn.leaky_relu(dense(features))
        for _ in range(self.blocks):
            x += dense(nn.leaky_relu(dense(x)))
        return dense(x, features.shape[-1])


@dataclass(frozen=True)
class Curiosity(NoveltyMethod):
    """Pays a forward model's error in the space of features φ, which each variant supplies."""

    forward_blocks: int = setting(0, low=0, high=16)  # residual blocks in the forward model
    sine_frequency: float = setting(0.0, low=0)  # ω: if not 0, features x are sin ωx

    def heads(self, parts: Parts) -> Heads:
        model = ForwardModel(parts.spaces.num_actions, parts.settings.width, self.forward_blocks)
        return {"forward": model, "scaler": ReturnScaler()}

    def surprise(self, heads: Heads, unroll: Unroll, phi: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The [B, T] reward and the forward model's loss, which must not shape φ."""
        phi = jax.lax.stop_gradient(sine_features(phi, self.sine_frequency))
        error = jnp.mean((heads["forward"](phi[:, :-1], unroll.actions) - phi[:, 1:]) ** 2, axis=-1)
        return heads["scaler"](error, unroll.valid), unroll.mean(error)
