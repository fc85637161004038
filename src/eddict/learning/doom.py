"""Where replayed options lose control, by the agent's own value of it.

A fall ends at the same code as a climb down does, and the respawn comes an option later. Without
this, a graph takes every drop for a shortcut.
"""

import jax
import numpy as np

from eddict.learning.network import Network, Weights
from eddict.learning.unroll import Unroll

DOOMED = 0.5  # a state is doomed below this share of the median value of control
ROWS = 32  # in one compiled call


@jax.jit(static_argnums=0)
def _values(network: Network, weights: Weights, frames: jax.Array) -> jax.Array | None:
    """[B, T + 1]. The value is back up just before a respawn, but control is not."""
    if not (prediction := network.bind(weights).control_prediction(frames)):
        return None
    return prediction.value.at[:, 0].multiply(1 - prediction.uncontrollable[:, 0])


def until_doomed(network: Network, weights: Weights, unroll: Unroll) -> Unroll:
    """As if each episode ended before its first doomed state, without the rows left empty."""
    n, pieces = len(unroll.frames), []
    for start in range(0, n, ROWS):
        piece = _values(network, weights, unroll.frames[np.arange(start, start + ROWS) % n])
        if piece is None:
            return unroll
        pieces.append(piece)
    values = np.concatenate(pieces)[:n]
    is_safe = np.logical_and.accumulate(values >= DOOMED * np.median(values), axis=1)
    valid = unroll.valid & is_safe[:, 1:]
    if not valid.any():  # then the value tells nothing apart
        return unroll
    last = valid.sum(1, keepdims=True) + network.spaces.stack - 1
    frames = unroll.frames[np.c_[:n], np.minimum(np.arange(unroll.frames.shape[1]), last)]
    return jax.tree.map(lambda x: x[valid[:, 0]], unroll._replace(frames=frames, valid=valid))
