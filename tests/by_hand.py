"""Stand-ins that let a method's lesson be worked by hand."""

import numpy as np

from eddict.learning.unroll import Unroll


def unroll_of(frames=None, record=None, steps=2, rows=1, feedback=None):
    shape = (rows, steps)
    frames = None if frames is None else np.array(frames, np.float32)
    return Unroll(frames, np.zeros(shape, int), np.ones(shape, bool), record, feedback)


def identity(x, *_):
    return x


def constant(*values):
    """A head that gives these values, whatever it is shown."""
    return lambda x, *_: np.broadcast_to(np.float32(values), (*x.shape[:-1], len(values)))
