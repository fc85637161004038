"""The random part of ε-greedy acting, drawn ahead of time so that the policy needs no key."""

import numpy as np

from eddict.learning.method import Method
from eddict.stateful import Stateful

# What a step can be given instead of a random action.
GREEDY = -1
HANDED_OVER = -2  # to the policy that is being guided


def epsilon_ladder(highest: float, exponent: float, n: int) -> np.ndarray:
    """[n] values of ε from `highest` down to `highest ** exponent`, as in Ape-X."""
    return highest ** np.linspace(1, exponent, n)


class Dither(Stateful):
    """Decides, for N environments, which steps take which random action."""

    kept = ("_action", "_steps_left")

    def __init__(
        self, method: Method, num_actions: int, epsilons: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._method = method
        self._num_actions = num_actions
        self._epsilons = epsilons if method.learns else np.ones_like(epsilons)
        self._rng = rng
        self._action = np.full(len(epsilons), GREEDY, np.int32)
        self._steps_left = np.zeros(len(epsilons), np.int64)

    def draw(self, steps: int, restart: np.ndarray) -> np.ndarray:
        """[N, steps] actions, or `GREEDY`. A held action is dropped where episodes `restart`."""
        shape = (steps, len(restart))
        explore = self._rng.random(shape) < self._epsilons
        actions = np.where(explore, self._rng.integers(self._num_actions, size=shape), GREEDY)
        holds = np.where(explore, self._method.hold_steps(self._rng, shape), 1)
        self._steps_left[restart] = 0
        is_holding = holds.max() > 1 or self._steps_left.any()
        for t in range(steps if is_holding else 0):
            held = self._steps_left > 0
            self._action = actions[t] = np.where(held, self._action, actions[t])
            self._steps_left = np.where(held, self._steps_left, holds[t]) - 1
        return np.ascontiguousarray(actions.T, np.int32)
