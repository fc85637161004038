"""Convolutions that a CPU can train quickly.

XLA's own gradient of a kernel is slow there. A product of matrices is faster, as long as the
patches that it multiplies fit in the cache.
"""

from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from eddict.machine import has_accelerator

PIECE = 32  # observations at a time


def conv(x: jax.Array, channels: int, size: int, stride: int, dtype: Any) -> jax.Array:
    """One unpadded layer of the module that calls it. `size` must be a multiple of `stride`."""
    how = None if has_accelerator() else _on_blocks
    layer = nn.Conv(channels, (size, size), stride, "VALID", dtype=dtype, conv_general_dilated=how)
    return layer(x)


def in_pieces[Owner: nn.Module](
    layers: Callable[[Owner, jax.Array], jax.Array], owner: Owner, rows: jax.Array, each: int
) -> jax.Array:
    """`layers(owner, rows)`, for rows that are independent and hold `each` observations."""
    if has_accelerator():
        return layers(owner, rows)
    size = max(n for n in range(1, max(PIECE // each, 1) + 1) if len(rows) % n == 0)
    # All but the convolutions are quicker to do again for the gradient than to keep.
    piece = nn.remat(layers, policy=jax.checkpoint_policies.dots_saveable, prevent_cse=False)
    scan = nn.scan(
        lambda owner, _, rows: (None, piece(owner, rows)),
        variable_broadcast="params",
        split_rngs={"params": False},
    )
    _, pieces = scan(owner, None, rows.reshape(-1, size, *rows.shape[1:]))
    return pieces.reshape(len(rows), *pieces.shape[2:])


def _on_blocks(
    x: jax.Array, kernel: jax.Array, strides: tuple[int, int], *_: object, **__: object
) -> jax.Array:
    """A strided convolution is a plain one on square blocks of pixels, taken as channels."""
    stride = strides[0]

    def blocks(x: jax.Array) -> jax.Array:
        height, width = x.shape[1] // stride, x.shape[2] // stride
        x = x[:, : height * stride, : width * stride].reshape(len(x), height, stride, width, -1)
        return x.swapaxes(2, 3).reshape(len(x), height, width, -1)

    return _slide(blocks(x), jnp.moveaxis(blocks(jnp.moveaxis(kernel, -1, 0)), 0, -1))


@jax.custom_vjp
def _slide(x: jax.Array, kernel: jax.Array) -> jax.Array:
    layout = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(x, kernel, (1, 1), "VALID", dimension_numbers=layout)


def _gradients(inputs: tuple[jax.Array, jax.Array], g: jax.Array) -> tuple[jax.Array, jax.Array]:
    x, kernel = inputs
    size, (_, height, width, channels) = len(kernel), g.shape
    padded = jnp.pad(g, [(0, 0), (size - 1, size - 1), (size - 1, size - 1), (0, 0)])
    shifts = [x[:, i : i + height, j : j + width] for i in range(size) for j in range(size)]
    patches = jnp.concatenate(shifts, axis=-1).reshape(-1, kernel[..., 0].size)
    # The barriers keep XLA from turning the product round, which is half as fast.
    keep = jax.lax.optimization_barrier
    products = keep(keep(g.reshape(-1, channels).T) @ patches)
    return _slide(padded, kernel[::-1, ::-1].swapaxes(2, 3)), products.T.reshape(kernel.shape)


_slide.defvjp(lambda x, kernel: (_slide.fun(x, kernel), (x, kernel)), _gradients)
