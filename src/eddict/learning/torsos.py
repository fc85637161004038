"""Torsos: [B, S + stack - 1, ...] consecutive frames -> [B, S, width], one row an observation.

Taking frames rather than stacks lets a torso do the work for each frame once.
"""

from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from eddict.learning.convolution import conv, in_pieces

FREQUENCIES = 8  # that the smooth torso keeps along each side


def windows(x: jax.Array, size: int) -> jax.Array:
    """[B, S + size - 1, ..., C] -> [B, S, ..., size * C]: each run of `size` entries, joined."""
    count = x.shape[1] - size + 1
    return jnp.concatenate([x[:, i : i + count] for i in range(size)], axis=-1)


class Torso(nn.Module):
    """What all torsos share: their settings, and a last, dense layer."""

    # About how many floats an update holds for each entry of a frame; for planning memory.
    expansion: ClassVar[int] = 4

    stack: int
    width: int
    layer_norm: bool
    dtype: Any

    def dense(self, x: jax.Array) -> jax.Array:
        x = nn.Dense(self.width, dtype=self.dtype)(x.reshape(*x.shape[:2], -1))
        return nn.relu(nn.LayerNorm(dtype=self.dtype)(x) if self.layer_norm else x)


class Mlp(Torso):
    """One hidden layer; the heads add more."""

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        return self.dense(windows(frames, self.stack))


class Light(Torso):
    """Halves each frame's sides and embeds it with one dense layer, then joins the last two.

    A CPU multiplies matrices far faster than it differentiates convolutions.
    """

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        recent = min(self.stack, 2)
        x = frames[:, self.stack - recent :]
        for inner in (x.shape[3] * x.shape[4], x.shape[4]):  # pair rows, then columns
            pairs = x.reshape(*x.shape[:2], -1, 2, inner)
            # Fused into one loop, the two halvings take a CPU three times as long.
            x = jax.lax.optimization_barrier((pairs[..., 0, :] + pairs[..., 1, :]) / 2)
        return windows(self.dense(x), recent)


class Smooth(Torso):
    """Embeds an image's lowest spatial frequencies, the lower the louder, with one dense layer.

    A dense layer on pixels does not know that neighbours are alike, so a small object's position
    is a table for it to fill in. Here the smooth functions of that position come first.
    """

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        x = windows(frames, self.stack).astype(self.dtype)
        down, across = (_cosines(side).astype(self.dtype) for side in x.shape[2:4])
        spectrum = jnp.einsum("bsrck,ri,cj->bskij", x, down, across)
        loudness = (1 + np.hypot(*np.indices(spectrum.shape[-2:]))) ** -2.5
        loudness *= FREQUENCIES / np.linalg.norm(loudness)  # a mean square of 1
        return self.dense(spectrum * loudness.astype(self.dtype))


def _cosines(side: int) -> np.ndarray:
    """[side, frequencies]: the start of the discrete cosine transform's basis."""
    waves = np.cos(np.outer(np.arange(side) + 0.5, np.arange(FREQUENCIES)) * np.pi / side)
    return waves / np.linalg.norm(waves, axis=0)


class Nature(Torso):
    """The network of Mnih et al. (2015)."""

    expansion: ClassVar[int] = 40

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        def layers(torso: Torso, frames: jax.Array) -> jax.Array:
            x = windows(frames, torso.stack)
            for channels, size, stride in ((32, 8, 4), (64, 4, 2), (64, 3, 1)):
                x = nn.relu(conv(x, channels, size, stride, torso.dtype))
            return x

        return self.dense(in_pieces(layers, self, frames, each=frames.shape[1] - self.stack + 1))


class Impala(Torso):
    """The deep residual network of Espeholt et al. (2018), without its LSTM."""

    expansion: ClassVar[int] = 200

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        def conv(x: jax.Array, channels: int) -> jax.Array:
            return nn.Conv(channels, (3, 3), dtype=self.dtype)(x)

        x = windows(frames, self.stack)
        for channels in (16, 32, 32):
            x = nn.max_pool(conv(x, channels), (3, 3), (2, 2), "SAME")
            for _ in range(2):
                x += conv(nn.relu(conv(nn.relu(x), channels)), channels)
        return self.dense(nn.relu(x))


TORSOS: dict[str, type[Torso]] = {
    "mlp": Mlp,
    "light": Light,
    "smooth": Smooth,
    "nature": Nature,
    "impala": Impala,
}
