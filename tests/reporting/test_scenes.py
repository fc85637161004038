import numpy as np
import pytest
from fabricated import RECORDED, groups_in

from eddict.envs.screens import Extent
from eddict.reporting.scenes import heat_maps, norm_quartiles
from eddict.reporting.showcase import Showcase
from eddict.store.pictures import Pictures, Room, from_png, to_png

SQUARE = Extent(0, 1, 0, 1)


def test_a_quartile_is_the_pixel_wise_maximum_of_its_frames():
    norms = np.array([5, 0, 7, 2, 1, 6, 3, 4])
    frames = [to_png(np.uint8(255 * (np.arange(100) == norm))[None]) for norm in norms]
    pictures = Pictures(np.column_stack([0 * norms, -norms]), frames, [], SQUARE)
    [figure] = norm_quartiles([Showcase("a", None, pictures)])
    lit = [np.flatnonzero(axes.images[0].get_array()[..., 0]) for axes in figure.figure.axes]
    assert np.array(lit).tolist() == [[0, 1], [2, 3], [4, 5], [6, 7]]


@pytest.mark.parametrize("run", ["atari_ram", "atari_pixels", "no_position"])
def test_frames_that_would_smear_are_shown_singly(run):
    case = Showcase.of(*groups_in(RECORDED / run))
    [figure] = norm_quartiles([case])
    frames = [from_png(png).tobytes() for png in case.pictures.frames]
    assert all(axes.images[0].get_array().tobytes() in frames for axes in figure.figure.axes)
    assert "would be a smear" in figure.caption


def test_a_wall_shows_through_the_visits_beside_it():
    screen = np.zeros((20, 20), np.uint8)
    screen[:, 9:11] = 110
    pictures = Pictures(np.zeros((0, 2)), [], [Room(0, np.ones((2, 2)), to_png(screen))], SQUARE)
    [figure] = heat_maps([Showcase("a", None, pictures, footage="world")])
    drawn, axes = from_png(figure.png), figure.figure.axes[0]
    columns, rows = axes.transData.transform([(0.48, 0.3), (0.3, 0.3)]).astype(int).T
    wall, floor = drawn[len(drawn) - rows, columns]
    assert np.ptp(wall) == 0 < np.ptp(floor)  # grey, and coloured
