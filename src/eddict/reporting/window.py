"""Frames on the screen, as they come."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from eddict.errors import UsageError
from eddict.reporting.encoders import FRAMES_PER_SECOND


def show(title: str, stills: Iterator[Image.Image]) -> None:
    """Until they end, or the window is closed."""
    from matplotlib import pyplot

    figure = pyplot.figure(title, figsize=(9.6, 5.3))
    try:
        if not figure.canvas.required_interactive_framework:
            raise UsageError("a window needs a display, and Tk or Qt; without them, write a file")
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        image = axes.imshow(next(stills))
        for still in stills:
            pyplot.pause(1 / FRAMES_PER_SECOND)
            if not pyplot.fignum_exists(title):
                return
            image.set_data(np.asarray(still))
    finally:
        pyplot.close(figure)
