import numpy as np
import pytest
from gymnasium import spaces

from eddict import UsageError
from eddict.envs.actions import read_action_space


@pytest.mark.parametrize(
    ("space", "count"),
    [
        (spaces.Discrete(3, start=-1), 3),
        (spaces.MultiDiscrete([2, 3], start=[1, 1]), 6),
        (spaces.MultiBinary(3), 8),
        (spaces.MultiBinary(40), 81),
        (spaces.Box(-2, 2, (1,)), 5),
        (spaces.Box(np.float32([-1, 0]), np.float32([1, 5])), 9),
        (spaces.Box(0, 1, (2,), np.int64), 4),
        (spaces.Box(-0.4, 0.4, (17,)), 69),
    ],
)
def test_actions_are_few_distinct_and_in_their_space(space, count):
    actions = read_action_space(space)
    decoded = np.array([actions.decode(i) for i in range(actions.count)])
    assert all(space.contains(action) for action in decoded)
    assert len(np.unique(decoded, axis=0)) == actions.count == count
    assert (decoded.min(0) < decoded.max(0)).all(), "every dimension can be moved"


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (spaces.Box(0, np.inf, (2,)), "infinite bounds"),
        (spaces.Dict(a=spaces.Discrete(2)), "is a Dict"),
        (spaces.MultiDiscrete([10**9, 2]), "the most is"),
    ],
)
def test_unsupported_spaces_are_named(space, message):
    with pytest.raises(UsageError, match=message):
        read_action_space(space)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("seed", range(3))
def test_a_vector_is_always_within_the_bounds_and_reaches_them(dtype, seed):
    rng = np.random.default_rng(seed)
    low = (rng.normal(size=(2, 3)) * 10.0 ** rng.integers(-3, 4, (2, 3))).astype(dtype)
    high = np.maximum(low, rng.normal(size=(2, 3)).astype(dtype))  # some cannot move at all
    actions = read_action_space(space := spaces.Box(low, high, dtype=dtype))
    for vector in rng.uniform(-1.5, 1.5, (50, 6)).tolist():
        action = actions.decode(vector)
        assert action.dtype == dtype
        assert space.contains(action)
    assert np.array_equal([actions.decode([x] * 6) for x in (-1.0, 1.0)], [low, high])
