import numpy as np
import pytest
from scipy.spatial.distance import pdist

from eddict.plane import Plane


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_codes_that_lie_in_a_plane_keep_their_distances(dim):
    rng = np.random.default_rng(0)
    codes = rng.normal(size=(30, 2)) @ rng.normal(size=(2, dim)) + 7
    points = Plane.of(codes).project(codes)
    assert points.shape == (30, 2)
    assert pdist(points) == pytest.approx(pdist(codes))
