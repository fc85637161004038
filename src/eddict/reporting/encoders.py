"""Frames as the bytes of a GIF or an MP4. OpenCV brings its own encoder, so no ffmpeg is needed."""

import io
import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from eddict.errors import UsageError

FRAMES_PER_SECOND = 20
MARK = b"filmed by eddict"


def _gif(stills: Iterator[Image.Image]) -> bytes:
    first, *rest = (still.quantize(method=Image.Quantize.FASTOCTREE) for still in stills)
    file, duration = io.BytesIO(), 1000 // FRAMES_PER_SECOND
    first.save(
        file, "gif", append_images=rest, save_all=True, duration=duration, loop=0, comment=MARK
    )
    return file.getvalue()


def _mp4(stills: Iterator[Image.Image]) -> bytes:
    first = next(stills)
    with tempfile.TemporaryDirectory() as folder:
        file, codec = Path(folder, "video.mp4"), cv2.VideoWriter.fourcc(*"mp4v")
        writer = cv2.VideoWriter(str(file), codec, FRAMES_PER_SECOND, first.size)
        if not writer.isOpened():
            raise UsageError("this build of OpenCV cannot write MP4; choose a name ending in .gif")
        for still in itertools.chain([first], stills):
            writer.write(cv2.cvtColor(np.asarray(still), cv2.COLOR_RGB2BGR))
        writer.release()
        # Players skip a box of the type "free".
        return file.read_bytes() + (8 + len(MARK)).to_bytes(4) + b"free" + MARK


ENCODERS: dict[str, Callable[[Iterator[Image.Image]], bytes]] = {".gif": _gif, ".mp4": _mp4}
