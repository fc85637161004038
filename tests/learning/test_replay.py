import tracemalloc

import numpy as np
import pytest

from eddict.learning.packing import pack
from eddict.learning.replay import Replay, unroll_bytes
from eddict.learning.unroll import Unroll
from eddict.stateful import dump, parse
from eddict.training.configure import configure


def numbered(first, n):
    ids = np.arange(first, first + n, dtype=np.int32)[:, None]
    return Unroll(
        ids.repeat(3, 1), ids.repeat(2, 1), ids.repeat(2, 1) >= 0, {"id": ids}, None, None, None
    )


@pytest.mark.parametrize("on_device", [False, True])
def test_it_samples_whole_rows_from_the_newest(on_device):
    replay, rng = Replay(numbered(0, 1), capacity=10, on_device=on_device), np.random.default_rng(0)
    for added in range(4, 24, 4):
        replay.add(numbered(added - 3, 4))
        batch = replay.rows(rng.integers(len(replay), size=300))
        assert set(np.ravel(batch.frames)) == set(range(max(added - 9, 1), added + 1))
        np.testing.assert_array_equal(batch.frames[:, :1], batch.record["id"])


def test_packed_images_take_no_more_memory_than_their_length():
    unroll = numbered(0, 50)._replace(frames=np.zeros((50, 24, 84, 84, 1), np.uint8))
    tracemalloc.start()
    packed = pack(unroll)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < sum(map(len, packed.frames)) + 100_000 < unroll.frames.nbytes / 50


def test_a_frame_is_not_stored_once_for_each_stack():
    each = unroll_bytes(configure({"env": "pong"}).policy.layout())
    assert each == pytest.approx((20 + 4) * 84 * 84, rel=0.01)


@pytest.mark.parametrize(
    ("saved_on", "restored_on"), [(False, True), (True, False), (False, False)]
)
def test_images_come_back_exactly_wherever_they_were_kept(saved_on, restored_on):
    images = np.random.default_rng(0).integers(3, size=(7, 3, 8, 8, 1), dtype=np.uint8)
    unroll = numbered(0, 7)._replace(frames=images)
    replay, copy = Replay(unroll, 9, saved_on), Replay(unroll, 20, restored_on)
    replay.add(unroll)
    replay.add(pack(unroll))
    copy.restore(parse(dump(replay.state())))
    copy.restore_chunk(5, parse(dump(replay.chunk(range(5, 14)))))
    assert (copy.capacity, copy.added) == (9, 14)
    np.testing.assert_array_equal(
        copy.rows(np.arange(9)).frames, images[[2, 3, 4, 5, 6, 5, 6, 0, 1]]
    )
