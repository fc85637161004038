"""Lossless compression of unrolls' frames, a row at a time so that rows can still be sampled."""

import numpy as np
import zstandard

from eddict.learning.unroll import Unroll


def pack(unroll: Unroll) -> Unroll:
    """The unroll with a [B] array of `bytes` for its frames."""
    if unroll.frames.dtype == object:
        return unroll
    compress = zstandard.ZstdCompressor(level=1).compress
    # Each result is copied, since it holds on to as much memory as the whole row had.
    rows = [memoryview(compress(row)).tobytes() for row in np.ascontiguousarray(unroll.frames)]
    return unroll._replace(frames=np.array(rows, object))


def unpack(unroll: Unroll, layout: Unroll) -> Unroll:
    """The unroll with plain frames, whose rows are shaped as in `layout`."""
    if unroll.frames.dtype != object:
        return unroll
    decompress = zstandard.ZstdDecompressor().decompress
    frames = np.empty((len(unroll.frames), *layout.frames.shape[1:]), layout.frames.dtype)
    for row, packed in zip(frames, unroll.frames, strict=True):
        row.reshape(-1)[:] = np.frombuffer(decompress(packed), frames.dtype)
    return unroll._replace(frames=frames)
