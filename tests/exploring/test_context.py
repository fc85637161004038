import numpy as np
import pytest

from eddict.exploring.context import MAX_INPUTS, ContextLearner, context_inputs, settled


def history(seed):
    """Episodes in a row of rooms, of which the second has a key and the first a coin and a pit."""
    rng = np.random.default_rng(seed)
    moves = 0.05 * rng.choice([-1, 1], (40, 40, 2)).repeat(10, axis=1)
    x, y = abs(moves.cumsum(1)).transpose(2, 0, 1)
    (room, x), y = np.divmod(x + 0.22, 2), y % 2
    t = np.arange(400) + rng.integers(400, size=(40, 1))

    def entered(x0, y0, room0):
        inside = (abs(x - x0) < 0.2) & (abs(y - y0) < 0.2) & (room == room0)
        return np.diff(inside.astype(int), prepend=0) > 0

    entries = {
        "x": x,
        "room": room,
        "key": entered(0.5, 0.5, 1).cumsum(1) > 0,
        "score": 100 * entered(1, 0.5, 0).cumsum(1),
        "lives": 9 - entered(0.5, 1, 0).cumsum(1),
        "clock": t // 60,
        "night": t // 100 % 2,
        "noise": (rng.random(x.shape) < 0.01).cumsum(1) % 2,
        "side": y > 0.3,
        "constant": 0 * x,
    }
    return entries, np.stack([x, y], axis=-1)


@pytest.mark.parametrize("seed", range(3))
def test_it_takes_the_room_and_the_key_and_no_score_lives_or_clock(seed):
    entries, codes = history(seed)
    inputs = np.stack([*entries.values()], axis=-1).astype(np.float32)
    learner = ContextLearner(len(entries), 2)
    inputs, codes = (x.reshape(-1, 20, x.shape[-1]) for x in (inputs, codes))
    jumped = np.linalg.norm(np.diff(codes, axis=1), axis=-1) > 0.5
    learner.observe(inputs, codes, np.ones_like(jumped), jumped, episodes=40)
    assert [[*entries][i] for i in learner.entries()] == ["key", "room"]


@pytest.mark.parametrize(("change", "is_context"), [(1, True), (-1, False)])
def test_a_count_that_goes_with_a_jump_is_a_level_if_it_rises(change, is_context):
    rng, learner = np.random.default_rng(0), ContextLearner(1, 2)
    codes = rng.uniform(0, 2, (50, 21, 2))
    codes[:, 10], jumped = 0, np.tile(np.arange(20) == 10, (50, 1))
    counts = rng.integers(5, size=(50, 1)) + change * (np.arange(21) > 10)
    learner.observe(counts[..., None], codes, np.ones_like(jumped), jumped, episodes=50)
    assert len(learner.entries()) == is_context


def test_what_a_room_shows_only_from_inside_is_barred():
    rng, learner = np.random.default_rng(0), ContextLearner(2, 2)
    codes = rng.uniform(0, 2, (100, 21, 2))
    codes[:, 10], codes[:, 11], is_inside = (2, 1), (0, 1), np.arange(21) > 10
    enemies = is_inside * rng.integers(2, size=(100, 1))
    inputs = np.stack(np.broadcast_arrays(is_inside, enemies), axis=-1).astype(np.float32)
    jumped = np.tile(np.arange(20) == 10, (100, 1))
    learner.observe(inputs, codes, np.ones_like(jumped), jumped, episodes=100)
    assert learner.entries().tolist() == [0]


def test_a_state_between_two_rooms_is_taken_for_the_last_in_the_first():
    room = np.array([[1, 1, 1, 1, 1, 2, 2, 2, 2], [1, 2, 2, 2, 2, 2, 2, 2, 3]])[..., None]
    jumped = np.array([np.arange(8) == 3, np.zeros(8, bool)])
    assert settled(room, jumped).tolist() == [
        [0, 1, 2, 3, 3, 5, 6, 7, 8],
        [1, 1, 2, 3, 4, 5, 6, 7, 7],
    ]


@pytest.mark.parametrize("steps", [1, 2])
def test_a_very_short_option_keeps_all_its_states(steps):
    room = np.minimum(np.arange(steps + 1), 1)[None, :, None]
    assert settled(room, np.zeros((1, steps), bool)).tolist() == [[*range(steps + 1)]]


def test_it_reads_a_sample_of_the_newest_image():
    observations = np.arange(4).reshape(1, 4, 1, 1, 1) * np.ones((2, 4, 84, 84, 1), np.uint8)
    inputs = context_inputs(observations)
    assert MAX_INPUTS / 2 < inputs.shape[1] <= MAX_INPUTS
    assert (inputs == 3).all()
