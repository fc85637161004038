"""The one interface through which N copies of any environment are played."""

from typing import NamedTuple, Protocol

import numpy as np

from eddict.acting.options import Plan
from eddict.envs.spec import GroundTruth
from eddict.learning.network import Weights
from eddict.learning.unroll import Unroll


class Rollout(NamedTuple):
    """All that happened in an unroll, including what a learner may not see."""

    unroll: Unroll  # always with feedback
    plan: Plan
    ended: np.ndarray  # bool [N]: the environment now waits for a restart
    truth: GroundTruth | None  # arrays [N, T + 1, ...]
    codes: np.ndarray | None = None  # [N, T + 1, d], if they exist and are needed
    lost: np.ndarray | bool = False  # bool [N]: a failure cut the episode, and voids the row


class Driver(Protocol):
    """Runs a policy in N environments, and keeps their state between unrolls. `Stateful`."""

    def warm_up(self, weights: Weights, plan: Plan) -> None:
        """Compiles whatever `play` needs, and changes nothing."""

    def play(self, weights: Weights, plan: Plan) -> Rollout: ...

    def close(self) -> None: ...
