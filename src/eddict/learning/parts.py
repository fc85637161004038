"""The pieces that networks are made of, sized by the run's settings."""

from dataclasses import dataclass
from typing import Any, Literal

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.envs.spec import Spaces
from eddict.learning.normaliser import STATS
from eddict.learning.torsos import TORSOS
from eddict.settings import setting


@dataclass(frozen=True)
class NetworkSettings:
    """The network."""

    torso: Literal["mlp", "light", "smooth", "nature", "impala"] = setting(
        "mlp", "the layers under the heads; all but mlp are for pixels"
    )
    shared_torso: bool = setting(False)  # one torso for Q and the method, rather than one each
    width: int = setting(128, "units in each dense layer", 1, 8192)
    head_depth: int = setting(1, "hidden layers in each head", 0, 16)
    layer_norm: bool = setting(True)  # normalise Q's dense layers, which steadies bootstrapping
    normalise: bool = setting(True)  # scale observations from data, rather than bytes to [0, 1]
    code_inputs: str = setting("", "what the method sees: keys or slices, such as goal,0:2")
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
    gain: float = 0.01  # the variance of the first outputs, relative to their inputs

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        dtype = self.settings.dtype
        for _ in range(self.settings.head_depth):
            x = nn.Dense(self.settings.width, dtype=dtype)(x)
            x = nn.relu(nn.LayerNorm(dtype=dtype)(x) if self.layer_norm else x)
        init = nn.initializers.variance_scaling(self.gain, "fan_in", "uniform")
        return nn.Dense(self.size, dtype=jnp.float32, kernel_init=init)(x)


class Frozen(nn.Module):
    """A module whose random first parameters are kept where no optimiser can change them."""

    inner: nn.Module

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        inner = self.inner.clone(parent=None, _deep_clone=True)
        kept = self.variable(STATS, "params", lambda: inner.init(self.make_rng(), x)["params"])
        output: Any = inner.apply({"params": kept.value}, x)
        return output


@dataclass(frozen=True)
class Parts:
    """What a method builds its heads from, so that a preset sizes every method alike."""

    settings: NetworkSettings
    spaces: Spaces

    NETWORKS = (nn.Sequential, Frozen)  # what `network` returns

    def head(self, size: int) -> nn.Module:
        """An MLP: [..., any] -> [..., size]."""
        return Head(self.settings, size)

    def torso(self, layer_norm: bool = False, stack: int | None = None) -> nn.Module:
        s = self.settings
        return TORSOS[s.torso](stack or self.spaces.stack, s.width, layer_norm, s.dtype)

    def network(self, size: int, frozen: bool = False, stack: int | None = None) -> nn.Module:
        """A torso and a head of its own: [B, S + stack - 1, ...] frames -> [B, S, size]."""
        network = nn.Sequential([self.torso(stack=stack), Head(self.settings, size, gain=1.0)])
        return Frozen(network) if frozen else network
