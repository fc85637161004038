"""The interface between a method and the shared learner, actor and evaluator.

A method is a frozen dataclass whose fields are its settings. It says what Q is conditioned on and
what Q is paid for. It never sees Q, the optimiser, the replay or the environment.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import jax
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.control import Prediction
from eddict.learning.parts import Parts
from eddict.learning.position.estimator import PositionEstimator
from eddict.learning.unroll import Unroll

Heads = Mapping[str, Any]  # the method's own Flax modules; call them like functions
Presets = Mapping[str, Mapping[str, object]]  # conditions, such as "fast atari" -> settings


class Step(NamedTuple):
    """One moment in B environments, as the actor sees it."""

    frames: jax.Array  # [B, stack, ...], normalised
    features: jax.Array  # [B, F]: the torso's output
    draw: jax.Array  # [B, ...] from `Method.draw`; the same throughout an unroll
    begins: jax.Array  # bool []: the draw is new
    elapsed: jax.Array  # float []: t / T, the share of the unroll that has passed
    steered: jax.Array | bool = False  # bool [B]: an explorer chose the draw, to explore with


class Intent(NamedTuple):
    """What a method wants at one step."""

    condition: jax.Array  # [B, C]: Q's input beside the observation; C may be 0
    record: Any = None  # arrays [B, ...] to find again in `Unroll.record`
    memory: Any = None  # arrays [B, ...] to get back at the next step
    bias: jax.Array | float = 0.0  # [B, actions]: added to Q for the choice of an action


class Lesson(NamedTuple):
    """What a method makes of replayed experience. Only `loss` passes gradients."""

    condition: jax.Array  # [B, T + 1, C]
    reward: jax.Array  # [B, T]
    continuation: jax.Array  # [B, T]: 0 where the return ends, 1 where it is discounted as usual
    loss: jax.Array  # []: trains the method's heads, and the torso under them
    metrics: dict[str, jax.Array]  # scalars, logged as train_<name>


class Guide(NamedTuple):
    """A guide has its own network and learns from its own unrolls; the guided learns from all.

    Only a method without skills or memory can be guided.
    """

    method: str
    share: float  # its chance of playing each unroll
    saved: str = ""  # the folder of a trained agent to use, unchanged, instead of training one


@dataclass(frozen=True)
class Method:
    """The defaults describe a method with no networks, skills or map; override what applies."""

    learns: ClassVar[bool] = True  # if not, every action is random
    reads_reward: ClassVar[bool] = False  # if not, `Unroll.feedback` is withheld
    # If not, it is told the index of the listed action that is nearest to each real-valued one.
    reads_real_actions: ClassVar[bool] = False
    # Settings, its own or shared ones, that differ from a preset's. Later entries win.
    presets: ClassVar[Presets] = {}

    def heads(self, parts: Parts) -> Heads:
        """The networks that the method trains."""
        return {}

    def sees_bytes(self, spaces: Spaces) -> bool:
        """Whether it is given frames as they were observed, rather than normalised."""
        return False

    def position(self, heads: Heads) -> PositionEstimator | None:
        """An estimator of its own, for the value of control; otherwise the learner trains one."""
        return None

    @property
    def guide(self) -> "Guide | None":
        """Another agent that plays some of this method's unrolls in training."""
        return None

    # On the actor.

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """[n, ...] skills from the method's prior. The actor draws once for each unroll."""
        return np.zeros((n, 0), np.float32)

    def hold_steps(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        """For how many steps each random action is held."""
        return np.ones(shape, np.int64)

    def memory(self, n: int) -> Any:
        """Arrays [n, ...] that `act` starts each episode with."""
        return None

    def act(self, heads: Heads, memory: Any, step: Step) -> Intent:
        return Intent(condition=step.features[:, :0])

    # On the learner.

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        """The unroll's frames are normalised, and [B, T + 1, F] `features` are the torso's."""
        raise NotImplementedError(f"{type(self).__name__} learns, so it must define learn()")

    # For evaluation, and for users of the trained agent.

    def unready(self, heads: Heads) -> str | None:
        """Why these weights cannot be used yet, if they are from a warm-up. Never compiled."""
        return None

    def encode(self, heads: Heads, frames: jax.Array, features: jax.Array) -> jax.Array | None:
        """The [B, S, d] codes of S consecutive observations, if the method learns a map."""
        return None

    def control_prediction(
        self, heads: Heads, frames: jax.Array, features: jax.Array
    ) -> Prediction | None:
        """For the same observations, if it learns a value of control of its own."""
        return None

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        """[B] intrinsic rewards for other learners, from unrolls of one step."""
        return self.learn(heads, unroll, features).reward[:, 0]

    @property
    def num_skills(self) -> int:
        """How many there are, if `draw` gives one-hot skills; otherwise 0."""
        return 0

    @property
    def longest_offset(self) -> float:
        """In training. A skill that users name by a direction is this long."""
        return 1.0

    @property
    def offset_dim(self) -> int:
        """d if the method's skills are offsets in code space, and so have goals; otherwise 0."""
        return 0

    def offsets_of(self, unroll: Unroll) -> Any:
        """The [B, d] offsets of replayed options, if its record holds them."""
        return None

    def goal(self, code: Any, offset: Any) -> Any:
        """Where an option that starts at `code` should end. All are [..., d], NumPy or JAX."""
        raise NotImplementedError(f"{type(self).__name__} has offsets, so it must define goal()")
