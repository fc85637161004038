"""The batched interface that all kinds of environment share."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from eddict.acting.policy import Cue
from eddict.envs.spec import Truth
from eddict.learning.network import Weights
from eddict.learning.unroll import Unroll


class Plan(NamedTuple):
    """All that is settled about N environments' next unroll before it starts."""

    restart: np.ndarray  # bool [N]: start a new episode first
    live: np.ndarray  # bool [N]: play at all
    draw: np.ndarray  # [N, ...]
    dither: np.ndarray  # int [N, T]
    luck: np.ndarray | None  # float [N, T], for a soft policy
    steered: np.ndarray  # bool [N]: the draw aims at the frontier

    def cue(self, t: Any, rows: slice = slice(None)) -> Cue:
        luck = None if self.luck is None else self.luck[rows, t]
        return Cue(self.draw[rows], t == 0, t, self.dither[rows, t], luck, self.steered[rows])


class Rollout(NamedTuple):
    """All that happened in an unroll, including what a learner may not see."""

    unroll: Unroll  # always with feedback
    draw: np.ndarray  # [N, ...]
    ended: np.ndarray  # bool [N]: the environment now waits for a restart
    truth: Truth | None  # arrays [N, T + 1, ...]
    handed_over: np.ndarray | None = None  # bool [N]: the guided policy played, not the guide
    codes: np.ndarray | None = None  # [N, T + 1, d], if they exist and are needed
    lost: np.ndarray | bool = False  # bool [N]: a failure cut the episode, and voids the row


class Driver(Protocol):
    """Runs a policy in N environments, and keeps their state between unrolls. `Stateful`."""

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        """Compiles whatever `play` needs, and changes nothing."""

    def play(self, weights: Weights, plan: Plan) -> Rollout: ...

    def close(self) -> None: ...
