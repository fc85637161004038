"""`Observations.convert` and `Actions.decode` for values that JAX traces, which have no checks."""

from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.actions import Actions
from eddict.envs.observations import Entry, Observations
from eddict.errors import UsageError


def to_frames(observations: Observations, obs: Any) -> jax.Array:
    """One observation or a batch -> [..., size]. Bytes stay floats if they are given as floats."""
    arrays = [entry.look_up(obs, jnp.asarray) for entry in observations.entries]
    parts = [_convert(e, array) for e, array in zip(observations.entries, arrays, strict=True)]
    if len(batch_shapes := {part.shape[:-1] for part in parts}) > 1:
        raise UsageError(f"entries have different batch shapes: {sorted(batch_shapes)}")
    has_floats = any(jnp.issubdtype(array.dtype, jnp.floating) for array in arrays)
    dtype = "float32" if has_floats else observations.dtype
    return jnp.concatenate([part.astype(dtype) for part in parts], axis=-1)


def to_actions(actions: Actions, chosen: jax.Array) -> jax.Array:
    """[N] indices or [N, size] vectors in [-1, 1] -> the environment's own N actions."""
    if not actions.table:
        return actions.first + chosen
    if chosen.ndim > 1:
        flat = actions.scale(chosen)
    else:
        flat = jnp.asarray(np.array(actions.table))[chosen]
    dtype = jax.dtypes.canonicalize_dtype(actions.dtype)
    return flat.astype(dtype).reshape(len(chosen), *actions.shape)


def _convert(entry: Entry, array: jax.Array) -> jax.Array:
    batch_shape = array.shape[: array.ndim - len(entry.shape)]
    if entry.categories:
        first, count = np.transpose(entry.categories)
        index = array.reshape(*batch_shape, len(first)) - first
        levels = np.concatenate([np.arange(n) for n in count])
        return index[..., np.repeat(np.arange(len(count)), count)] == levels
    if entry.image_axis is not None:
        rows, columns, channels = entry.image_size
        old, new = len(batch_shape) + entry.image_axis, len(batch_shape)
        array = jnp.moveaxis(array, (old, old + 1), (new, new + 1))
        array = array.reshape(*array.shape[: len(batch_shape) + 2], channels)
        if (sides := array.shape[-3:-1]) != (rows, columns):
            down, across = map(_resizing, sides, (rows, columns))
            fitted = jnp.einsum("ir,...rck,jc->...ijk", down, array, across, precision="highest")
            array = fitted.round() if array.dtype == jnp.uint8 else fitted
    return entry.spread(array).reshape(*batch_shape, entry.size)


def _resizing(old: int, new: int) -> np.ndarray:
    """[new, old]: OpenCV's shrinking along one axis, or the adding of zeros, as a matrix."""
    if new >= old:
        return np.eye(new, old, dtype=np.float32)
    return cv2.resize(np.eye(old, dtype=np.float32), (old, new), interpolation=cv2.INTER_AREA)
