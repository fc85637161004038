import numpy as np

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


def pictures_of_rising_numbers(size):
    sample = np.repeat([[-3.0], [0.0], [5.0]], size, axis=1)
    return map(painter(specify({"env": "CartPole-v1"}), sample), sample)


def test_a_few_numbers_rise_and_many_brighten():
    low, middle, high = (p[..., 0].max(axis=1).argmax() for p in pictures_of_rising_numbers(4))
    assert low > middle > high
    low, middle, high = (picture.mean() for picture in pictures_of_rising_numbers(200))
    assert low < middle < high
