import numpy as np
import pytest

from eddict.learning.replay import Replay, unroll_bytes
from eddict.learning.unroll import Unroll
from eddict.runs.config import configure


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
        batch = replay.sample(rng, 300)
        assert set(np.ravel(batch.frames)) == set(range(max(added - 9, 1), added + 1))
        np.testing.assert_array_equal(batch.frames[:, :1], batch.record["id"])


def test_a_frame_is_not_stored_once_for_each_stack():
    each = unroll_bytes(configure({"env": "pong"}).policy.layout())
    assert each == pytest.approx((20 + 4) * 84 * 84, rel=0.01)
