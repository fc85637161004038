import numpy as np
from fabricated import groups_in

from eddict.reporting.showcase import Showcase
from eddict.store.pictures import from_png


def test_a_run_keeps_small_pictures_whose_frames_match_their_codes(maze_run):
    [group] = groups_in(maze_run)
    _, states, pictures, *_ = Showcase.of(group)
    assert sum(file.stat().st_size for file in maze_run.glob("*.safetensors")) < 500_000
    for code, png in zip(pictures.codes[:20], pictures.frames, strict=False):
        picture = from_png(png)
        row, column = np.argwhere(picture[..., 0] == 255).mean(axis=0) * 2 / len(picture)
        [position] = states.position[(states.codes == code).all(axis=1)]
        assert np.abs(position - (column - 1, 1 - row)).max() < 0.05


def test_visits_lie_on_the_floor_of_the_picture_beneath_them(maze_run):
    [group] = groups_in(maze_run)
    [room] = Showcase.of(group).pictures.rooms
    screen = from_png(room.screen)
    middles = ((np.arange(len(room.steps)) + 0.5) * len(screen) / len(room.steps)).astype(int)
    is_wall = screen[np.ix_(middles, middles)][..., 0] > 100
    assert is_wall.sum() > 100
    assert (room.steps.sum(), room.steps[is_wall].sum()) == (20_000, 0)
