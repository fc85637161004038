from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.control import Prediction
from eddict.learning.doom import until_doomed
from eddict.learning.unroll import Unroll


@dataclass(frozen=True)
class Oracle:
    """A network whose frames hold the logits of the value of control and of mobility."""

    learns_control: bool = True
    spaces = Spaces((2,), "float32", 1)

    def bind(self, weights):
        return self

    def control_prediction(self, frames):
        control, mobility = jnp.split(frames, 2, axis=-1)
        return Prediction(control, mobility, frames) if self.learns_control else None


SAFE, FALLING, REVIVING = (3, 5), (-3, 5), (3, -5)
FRAMES = np.array(
    [
        [SAFE, SAFE, SAFE, SAFE],
        [SAFE, (2, 5), FALLING, SAFE],
        [FALLING, SAFE, SAFE, SAFE],
        [REVIVING, SAFE, SAFE, SAFE],
    ],
    np.float32,
)
UNROLL = Unroll(FRAMES, np.zeros((4, 3)), np.ones((4, 3), bool), None, None, *np.zeros((2, 4)))


def test_an_option_ends_before_its_fall_and_one_that_begins_dead_is_dropped():
    cut = until_doomed(Oracle(), {}, UNROLL)
    assert cut.valid.tolist() == [[True, True, True], [True, False, False]]
    assert cut.frames[..., 0].tolist() == [[3, 3, 3, 3], [3, 2, 2, 2]]


def test_without_a_value_of_control_nothing_is_cut():
    assert until_doomed(Oracle(learns_control=False), {}, UNROLL) is UNROLL


def test_nothing_is_cut_if_nothing_would_be_left():
    frozen = jax.tree.map(lambda x: x[3:], UNROLL)
    assert until_doomed(Oracle(), {}, frozen) is frozen
