"""The random part of ε-greedy acting, drawn ahead of time so that the policy needs no key."""

import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.method import Method
from eddict.stateful import Stateful


def epsilon_ladder(highest: float, exponent: float, n: int) -> np.ndarray:
    """[n] values of ε from `highest` down to `highest ** exponent`, as in Ape-X."""
    return highest ** np.linspace(1, exponent, n)


class RandomActions(Stateful):
    """Decides, for N environments, which steps take which random action."""

    saved = {"action": "_action", "steps_left": "_steps_left"}

    def __init__(
        self, method: Method, spaces: Spaces, epsilons: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._method, self._spaces, self._rng = method, spaces, rng
        self._epsilons = epsilons if method.learns else np.ones_like(epsilons)
        self._action = spaces.no_actions(len(epsilons))
        self._steps_left = np.zeros(len(epsilons), np.int64)

    def draw(self, steps: int, restart: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[N, steps]: which are random, and their actions. A hold ends where episodes `restart`."""
        shape = (steps, len(restart))
        is_random = self._rng.random(shape) < self._epsilons
        actions = self._spaces.random_actions(self._rng, *shape)
        holds = np.where(is_random, self._method.hold_steps(self._rng, shape), 1)
        self._steps_left[restart] = 0
        is_holding = holds.max() > 1 or self._steps_left.any()
        for t in range(steps if is_holding else 0):
            held = self._steps_left > 0
            actions[t, held], is_random[t, held] = self._action[held], True
            self._action = actions[t].copy()
            self._steps_left = np.where(held, self._steps_left, holds[t]) - 1
        return is_random.T, actions.swapaxes(0, 1)
