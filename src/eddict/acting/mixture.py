"""Two policies that take turns, an option at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eddict.acting.policy import Decision, Policy, PolicyInput, select
from eddict.learning.network import Weights
from eddict.learning.unroll import Array


@dataclass(frozen=True)
class Mixture(Policy):
    """A guide, whose skills, memory and codes these are, and the policy that it hands over to."""

    guided: Policy  # its weights are `weights["guided"]`
    share: float  # the guide's chance of playing each option

    def decide(self, weights: Weights, memory: Any, frames: Array, given: PolicyInput) -> Decision:
        own = super().decide(weights, memory, frames, given)
        other = self.guided.decide(weights["guided"], None, frames, given)
        return own._replace(actions=select(given.handed_over, other.actions, own.actions))

    def sample(self, rng: np.random.Generator, epsilons: np.ndarray) -> tuple[Any, Any]:
        handed_over = rng.random(len(epsilons)) >= self.share
        noise = super().sample(rng, epsilons)[0]
        return self.guided.sample(rng, epsilons)[0] if noise is None else noise, handed_over
