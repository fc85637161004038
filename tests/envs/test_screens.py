import numpy as np
import pytest

from eddict.envs.catalog import specify
from eddict.envs.screens import ATARI_HEIGHT, ATARI_WIDTH, extent_of


@pytest.mark.parametrize(
    ("game", "action", "colour"),
    [("montezuma_revenge", 5, (200, 72, 72)), ("seaquest", 8, (187, 187, 53))],
)
def test_the_avatar_is_drawn_where_its_position_says(game, action, colour):
    spec = specify({"env": game, "obs": "ram"})
    env, (left, right, bottom, top) = spec.make_env(), extent_of(spec)
    env.reset(seed=0)
    for _ in range(60):
        x, y = env.step(action)[4]["position"].tolist()
    row = round(ATARI_HEIGHT * (top - y) / (top - bottom))
    column = round(ATARI_WIDTH * (x - left) / (right - left))
    is_avatar = np.all(env.render() == colour, axis=-1)
    assert is_avatar[row - 3 : row + 3, column - 3 : column + 3].any()
