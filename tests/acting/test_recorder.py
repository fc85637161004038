import numpy as np

from eddict.acting.driver import Rollout
from eddict.acting.recorder import SNAPSHOTS, Recorder
from eddict.envs.catalog import specify
from eddict.envs.spec import GroundTruth
from eddict.learning.unroll import Unroll


def recording_of(*unrolls):
    """Each unroll is one environment's (restart, [x], [room])."""
    spec = specify({"env": "hero", "obs": "ram"})
    recorder = Recorder(spec, np.ones(1, bool), np.random.default_rng(0))
    for restart, x, room in unrolls:
        x, room = np.array(x, float)[None, :, None], np.array(room)[None, :, None]
        valid = np.ones((1, x.shape[1] - 1), bool)
        unroll = Unroll(room, valid, valid, None, None, first=np.array([restart]))
        recorder.add(Rollout(unroll, None, None, GroundTruth(room << 16, x, x[..., :0]), codes=x))
    return recorder


def test_distance_is_from_the_start_of_each_episode_and_only_within_its_room():
    recorder = recording_of(
        (True, [5, 6], [1, 1]), (False, [6, 9, 9], [1, 1, 2]), (True, [0, 2], [2, 2])
    )
    np.testing.assert_equal(recorder.map().distance, [1, 4, np.nan, 2])


def test_snapshots_are_bounded_but_miss_no_room():
    long_stay = (False, [0] * 20_000, [1] * 20_000)
    shots = recording_of((True, [0, 0], [7, 7]), long_stay, long_stay).snapshots()
    assert len(shots.room) <= SNAPSHOTS + 1
    assert set(shots.room) == {1, 7}
    assert (shots.frames[:, 0] == shots.room).all()
