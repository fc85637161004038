import numpy as np

from eddict.learning.successes import Successes


def test_it_holds_each_row_that_led_to_a_reward_once_while_replay_has_it():
    successes, envs = Successes(2, 100), np.arange(2)
    # The first environment starts again before it is paid. The second is paid twice.
    firsts, paid = (
        [(1, 1), (0, 0), (1, 0), (0, 0), (0, 0)],
        [(0, 0), (0, 1), (0, 0), (1, 1), (0, 0)],
    )
    for i, masks in enumerate(zip(firsts, paid, strict=True)):
        successes.add(2 * i + envs, envs, *np.array(masks, bool))
    assert sorted(successes.since(0)) == [1, 3, 4, 5, 6, 7]
    assert sorted(successes.since(5)) == [5, 6, 7]
