from collections import Counter, defaultdict, deque, namedtuple

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from walks import Saved

import eddict
from eddict.envs.catalog import specify
from eddict.envs.snapshots import pack, unpack
from eddict.stateful import dump, parse


def test_plain_data_comes_back_with_its_types():
    rng = np.random.default_rng(0)
    value = {(1, 2): [None, b"x", {3}], 7: (np.float32(2), 2**100), "queue": deque([1.5], 4)}
    again, array, twin = unpack(pack([value, np.arange(3, dtype=np.uint8), rng]))
    assert repr(again) == repr(value)
    assert (array.dtype, array.flags.writeable, twin.random()) == (np.uint8, True, rng.random())


def test_the_standard_collections_still_behave():
    row, counts, lists = unpack(
        pack([namedtuple("Row", "x y")(1, 2), Counter("aa"), defaultdict(list)])
    )
    lists["new"].append(1)
    assert (row.y, counts["a"], counts["b"], lists["other"]) == (2, 2, 0, [])


def test_an_object_in_a_state_is_refused_by_name_before_training():
    class Odd(Saved):
        def save_state(self):
            return [slice(3)]

    with pytest.raises(eddict.UsageError, match=r"save_state\(\) holds a slice"):
        specify({"env": Odd})


@pytest.mark.parametrize("by_id", [True, False])
def test_a_state_is_exact_through_gymnasiums_wrappers(by_id):
    def wrapped():
        env = wrappers.RecordEpisodeStatistics(gymnasium.make("Kept-v0"))
        env = wrappers.TimeAwareObservation(wrappers.NormalizeObservation(env))
        return wrappers.FrameStackObservation(env, 3)

    def play(env):
        steps = [env.step(t % 3) for t in range(5)]
        return [(frame.tolist(), truncated) for frame, _, _, truncated, _ in steps]

    gymnasium.registry.pop("Kept-v0", None)
    gymnasium.register("Kept-v0", Saved, max_episode_steps=10)
    simulator = specify({"env": "Kept-v0" if by_id else wrapped}).simulator
    first, second = simulator.make(), simulator.make()
    first.reset(seed=0), second.reset(seed=1), play(first)
    second.load_state(parse(dump(first.save_state())))
    assert simulator.can_save
    assert play(second) == (expected := play(first))
    assert expected[-1][1]


def test_a_users_wrapper_without_the_methods_may_hide_a_state():
    class Mine(gymnasium.Wrapper):
        pass

    assert not specify({"env": lambda: Mine(Saved())}).simulator.can_save
