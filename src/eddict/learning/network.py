"""The agent's network: a torso, the Q head, and the heads that the method asks for."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.envs.spec import Spaces
from eddict.learning.method import Method
from eddict.learning.normaliser import Normaliser
from eddict.learning.torsos import TORSOS
from eddict.settings import setting

Weights = Any  # a network's Flax variables: trained parameters and running statistics


@dataclass(frozen=True)
class NetworkSettings:
    """The network."""

    torso: Literal["mlp", "light", "nature", "impala"] = setting(
        "mlp", "the layers under the heads; all but mlp are for pixels"
    )
    shared_torso: bool = setting(False, "one torso for Q and the method, rather than one each")
    width: int = setting(128, "units in each dense layer", 1, 8192)
    head_depth: int = setting(1, "hidden layers in each head", 0, 16)
    layer_norm: bool = setting(True, "normalise Q's dense layers, which steadies bootstrapping")
    dueling: bool = setting(True, "split Q into a value and advantages")
    normalise: bool = setting(True, "scale observations from data, rather than bytes to [0, 1]")
    precision: Literal["auto", "float32", "bfloat16"] = setting(
        "auto", "of the hidden layers; auto is bfloat16 on a GPU and float32 on a CPU"
    )

    @property
    def dtype(self) -> Any:
        return jnp.bfloat16 if self.precision == "bfloat16" else jnp.float32


class Head(nn.Module):
    """An MLP whose output is always float32."""

    settings: NetworkSettings
    size: int
    layer_norm: bool = False

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        dtype = self.settings.dtype
        for _ in range(self.settings.head_depth):
            x = nn.Dense(self.settings.width, dtype=dtype)(x)
            x = nn.relu(nn.LayerNorm(dtype=dtype)(x) if self.layer_norm else x)
        small = nn.initializers.variance_scaling(0.01, "fan_in", "uniform")
        return nn.Dense(self.size, dtype=jnp.float32, kernel_init=small)(x)


class Features(NamedTuple):
    """[B, S, F] each; the same array when the torso is shared."""

    method: jax.Array
    q: jax.Array


class Network(nn.Module):
    """Hashable, so it can be a static argument of compiled functions."""

    settings: NetworkSettings
    method: Method
    spaces: Spaces

    def setup(self) -> None:
        s = self.settings

        def torso(layer_norm: bool) -> nn.Module:
            return TORSOS[s.torso](self.spaces.stack, s.width, layer_norm, s.dtype)

        self.normaliser = Normaliser(self.spaces.frame_shape, self.spaces.blocks)
        # Only Q's layers are normalised: in a predictor, that bends the map.
        self.torso = torso(s.layer_norm and s.shared_torso)
        self.q_torso = None if s.shared_torso else torso(s.layer_norm)
        self.q_condition = nn.Dense(s.width, dtype=s.dtype)
        self.q_head = Head(s, self.spaces.num_actions + s.dueling, s.layer_norm)
        self.heads = self.method.heads(lambda size: Head(s, size), self.spaces)

    def observe(self, frames: jax.Array) -> None:
        """Updates the running statistics from [B, ...] frames."""
        if self.settings.normalise:
            self.normaliser.observe(frames)

    def embed(self, frames: jax.Array) -> Features:
        """[B, S + stack - 1, ...] consecutive frames -> the features of S observations."""
        if self.settings.normalise:
            x = self.normaliser(frames)
        else:
            x = frames / 255 if frames.dtype == jnp.uint8 else frames
        features = self.torso(x)
        return Features(features, features if self.q_torso is None else self.q_torso(x))

    def encode(self, frames: jax.Array) -> jax.Array | None:
        """Frames as for `embed` -> [B, S, d] codes, if the method has any."""
        return self.method.encode(self.heads, self.embed(frames).method)

    def q_values(self, features: jax.Array, condition: jax.Array) -> jax.Array:
        """[..., F] and [..., C] -> [..., actions]."""
        if condition.shape[-1]:
            features = jnp.concatenate([features, self.q_condition(condition)], axis=-1)
        out = self.q_head(features)
        if not self.settings.dueling:
            return out
        value, advantages = out[..., :1], out[..., 1:]
        return value + advantages - advantages.mean(-1, keepdims=True)
