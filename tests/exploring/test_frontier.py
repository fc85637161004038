import numpy as np

from eddict.exploring.frontier import Frontier
from eddict.methods.eddict import Eddict

ROW = np.zeros(1, int)


def roam(frontier, rng, options):
    """Plays perfect options in a square of side 6, and returns the cells that they crossed."""
    here, cells = np.zeros(2), set()
    for _ in range(options):
        offset = frontier.choose(rng, ROW)
        path = np.clip(here + np.linspace(0, 1, 21)[:, None] * offset / 1.6, -3, 3)
        frontier.observe(path[None].astype(np.float32), offset, attempted=True)
        here = path[-1]
        cells |= set(map(tuple, path // 0.3))
    return cells


def test_it_keeps_off_its_own_track_and_gives_up_on_walls():
    # 50 options of length 1 can cross about 210 cells, and a random walk crosses about 130.
    rng = np.random.default_rng(0)
    assert np.mean([len(roam(Frontier(Eddict(), 1), rng, 50)) for _ in range(5)]) > 150


def test_a_new_episode_starts_with_nothing_visited():
    used, fresh = Frontier(Eddict(), 1), Frontier(Eddict(), 1)
    roam(used, np.random.default_rng(0), 20)
    used.reset(np.ones(1, bool))
    assert roam(used, np.random.default_rng(1), 9) == roam(fresh, np.random.default_rng(1), 9)
