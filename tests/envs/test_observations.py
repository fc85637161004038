import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array

from eddict import UsageError
from eddict.envs.observations import read_observation_space


def image(*shape, dtype=np.uint8):
    return spaces.Box(0, 255, shape, dtype)


MIXED = spaces.Dict(
    camera=image(64, 64, 3),
    rest=spaces.Tuple([spaces.Discrete(3, start=5), spaces.Box(-1, 1, (2,)), spaces.Text(4)]),
)


@pytest.mark.parametrize(
    ("space", "shape"),
    [
        (spaces.Box(-1, 1, (), np.float64), (1,)),
        (spaces.Box(-5, 5, (2, 3), np.int64), (6,)),
        (spaces.Discrete(4), (4,)),
        (spaces.MultiDiscrete([[2, 3], [4, 5]]), (14,)),
        (spaces.MultiBinary([2, 2]), (4,)),
        (spaces.Tuple([spaces.Discrete(32), spaces.Discrete(11), spaces.Discrete(2)]), (45,)),
        (image(4, 128), (512,)),
        (image(7, 7, 3), (147 * 16,)),
        (image(15, 15, 1, dtype=np.float32), (225,)),
        (spaces.Box(0, 4, (17, 20), np.int64), (18, 20, 5)),
        (image(21, 30), (22, 30, 1)),
        (image(210, 160, 3), (84, 84, 3)),
        (image(3, 64, 64, dtype=np.float32), (64, 64, 3)),
        (image(4, 96, 96, 3), (84, 84, 12)),
        (MIXED, (32 * 32 * 3 + 5,)),
    ],
)
def test_one_observation_and_both_kinds_of_batch_agree(space, shape):
    observations = read_observation_space(space)
    space.seed(0)
    samples = [space.sample() for _ in range(3)]
    singly = [observations.convert_one(sample) for sample in samples]
    assert observations.shape == shape
    assert singly[0].shape == (np.prod(shape),)
    for batch in (samples, concatenate(space, samples, create_empty_array(space, 3))):
        batch_shape, arrays = observations.find(batch)
        assert batch_shape == (3,)
        np.testing.assert_array_equal(observations.convert(arrays), singly)


def test_channels_first_and_last_give_the_same_image():
    picture = np.random.default_rng(0).integers(256, size=(100, 90, 3), dtype=np.uint8)
    last = read_observation_space(image(100, 90, 3)).convert_one(picture)
    first = read_observation_space(image(3, 100, 90)).convert_one(picture.transpose(2, 0, 1))
    np.testing.assert_array_equal(first, last)


def test_categories_are_one_hot_from_their_start():
    observations = read_observation_space(spaces.MultiDiscrete([2, 3], start=[0, -1]))
    assert observations.convert_one([1, -1]).tolist() == [0, 1, 1, 0, 0]
    with pytest.raises(UsageError, match="outside its space"):
        observations.convert_one([2, 0])


def test_a_grids_codes_are_one_hot_and_a_large_byte_loses_nothing():
    grid = read_observation_space(spaces.Box(0, 2, (1, 3), np.int8)).convert_one([[2, 0, 1]])
    assert grid.tolist() == [0, 0, 1, 1, 0, 0, 0, 1, 0]
    read = read_observation_space(image(1, 1, 1)).convert(
        np.arange(256, dtype=np.uint8)[None, :, None]
    )
    np.testing.assert_array_equal(read[:16], np.eye(16))
    assert len(np.unique(read, axis=0)) == 256


def test_text_is_left_out_and_a_missing_entry_is_named():
    observations = read_observation_space(MIXED)
    assert observations.left_out == ("obs['rest'][2]",)
    with pytest.raises(UsageError, match=r"obs\['camera'\] is missing"):
        observations.convert_one({"rest": (5, [0, 0])})


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (spaces.Dict(log=spaces.Sequence(spaces.Discrete(2))), r"obs\['log'\] is a Sequence"),
        (spaces.Text(5), "holds no numbers"),
        (spaces.Discrete(10**9), "the most is"),
    ],
)
def test_unsupported_spaces_are_named(space, message):
    with pytest.raises(UsageError, match=message):
        read_observation_space(space)


NESTED = spaces.Dict(
    a=spaces.Box(0, 1, (3,)), b=spaces.Dict(c=spaces.Discrete(2), d=spaces.Box(0, 1, (2,)))
)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a", (0, 1, 2)),
        ("b", (3, 4, 5, 6)),
        ("b/d[1], 0:2", (0, 1, 6)),
        ("-2:,a[::2]", (0, 2, 5, 6)),
    ],
)
def test_keys_and_slices_choose_columns(text, columns):
    assert read_observation_space(NESTED).choose(text) == columns


@pytest.mark.parametrize(
    ("text", "message"),
    [("b/e", "the nearest is 'b/"), ("9:", "none of 7"), ("a[3]", "none of 3"), ("a,", "none of")],
)
def test_a_choice_of_no_columns_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        read_observation_space(NESTED).choose(text)
