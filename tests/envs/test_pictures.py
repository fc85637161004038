import numpy as np
import pytest

from eddict.envs.catalog import specify
from eddict.envs.pictures import painter


def test_ram_alone_gives_the_screen_that_the_game_goes_on_to_show():
    spec = specify({"env": "montezuma_revenge", "obs": "ram"})
    env = spec.make_env()
    env.reset(seed=0)
    start = env.render()
    for action in [5] * 12 + [0] * 2:  # down the ladder
        ram = env.step(action)[0]
    picture = painter(spec, ram[None])(ram)
    assert np.sum(picture != env.render()) < np.sum(picture != start) / 2


@pytest.mark.parametrize("size", [1, 4, 200])
def test_larger_numbers_make_a_brighter_picture(size):
    sample = np.repeat([[-3.0], [0.0], [5.0]], size, axis=1)
    paint = painter(specify({"env": "CartPole-v1"}), sample)
    low, middle, high = (paint(frame).mean() for frame in sample)
    assert low < middle < high
