import cv2
import numpy as np
import pytest

from eddict.envs.atari.shrinker import Shrinker


@pytest.mark.parametrize("height", [210, 214, 230, 250])  # those of Atari's games
def test_it_gives_exactly_what_resizing_the_whole_screen_does(height):
    rng, shrink = np.random.default_rng(0), Shrinker(height, 160)
    screen = np.zeros((height, 160), np.uint8)
    for changes in rng.choice([0, 1, 30, 30_000], size=100):
        screen = screen.copy()
        screen.flat[rng.integers(screen.size, size=changes)] = rng.integers(256, size=changes)
        whole = cv2.resize(screen, (84, 84), interpolation=cv2.INTER_AREA)
        np.testing.assert_array_equal(shrink(screen), whole)
