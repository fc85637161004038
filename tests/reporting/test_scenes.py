import numpy as np

from eddict.envs.screens import Extent
from eddict.reporting.scenes import norm_quartiles
from eddict.reporting.showcase import Showcase
from eddict.store.pictures import Pictures, to_png


def test_a_quartile_is_the_pixel_wise_maximum_of_its_frames():
    norms = np.array([5, 0, 7, 2, 1, 6, 3, 4])
    frames = [to_png(np.uint8(255 * (np.arange(8) == norm))[None]) for norm in norms]
    pictures = Pictures(np.column_stack([0 * norms, -norms]), frames, [], Extent(0, 1, 0, 1))
    [figure] = norm_quartiles([Showcase("a", "black", None, pictures)])
    lit = [np.flatnonzero(axes.images[0].get_array()[..., 0]) for axes in figure.figure.axes]
    assert np.array(lit).tolist() == [[0, 1], [2, 3], [4, 5], [6, 7]]
