"""The interface of a learner: its value or policy networks, acting on them, and their loss."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import flax.linen as nn
import jax
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.control import Prediction
from eddict.learning.method import Intent, Lesson
from eddict.learning.unroll import Unroll
from eddict.settings import setting

if TYPE_CHECKING:
    from eddict.learning.network import Network

Metrics = dict[str, jax.Array]


@dataclass(frozen=True)
class Learner(ABC):
    """A frozen dataclass whose fields are its settings. `net` is bound to its weights."""

    discount: float = setting(0.99, "γ, the discount of a step", 0, 1)

    real_actions: ClassVar[bool] = False  # its actions are vectors, not indices

    @abstractmethod
    def layers(self, net: "Network") -> dict[str, nn.Module | None]:
        """The modules that it trains. They become attributes of `net`."""

    def has_torso(self, spaces: Spaces) -> bool:
        """If not, the normalised observation takes the place of a torso's output."""
        return True

    def features(self, net: "Network", frames: jax.Array, torso: jax.Array) -> jax.Array:
        """[B, S, F]: what its layers see of observed `frames`, given the torso's output."""
        return torso

    def control_prediction(self, net: "Network", features: jax.Array) -> Prediction | None:
        """For [..., F] features, if it learns the value of control."""
        return None

    @abstractmethod
    def noise(
        self, rng: np.random.Generator, epsilons: np.ndarray, steps: int, spaces: Spaces
    ) -> Any:
        """[N, steps, ...] sampling noise for `act`, or None if it needs none."""

    @abstractmethod
    def act(
        self, net: "Network", features: jax.Array, intent: Intent, noise: Any, allowed: Any
    ) -> jax.Array:
        """[B, F] features -> [B, ...] actions. They are greedy if the `noise` is None."""

    @abstractmethod
    def loss(
        self,
        net: "Network",
        target: "Network | None",
        unroll: Unroll,
        features: jax.Array,
        lesson: Lesson,
    ) -> tuple[jax.Array, Metrics]:
        """For the [B, T + 1, F] features of a batch. Without a `target`, `net` is its own."""
