"""What the rest of the library knows about an environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from eddict.settings import setting

if TYPE_CHECKING:
    import gymnasium

    from eddict.envs.worlds import World


@dataclass(frozen=True)
class EnvSettings:
    """The environment."""

    env: str = setting("u_maze", "a built-in world or an Atari game; see `eddict list`")
    obs: Literal["auto", "pixels", "ram", "state"] = setting(
        "auto", "what the agent sees; auto is pixels on Atari and state elsewhere"
    )
    distractor: bool = setting(True, "whether the distractor of a built-in world moves")
    sticky_actions: float = setting(0.0, "Atari: chance that a frame repeats the last action", 0, 1)


@dataclass(frozen=True)
class Spaces:
    """Observations and actions, as a network meets them."""

    frame_shape: tuple[int, ...]
    dtype: str
    num_actions: int
    stack: int = 1  # an observation is this many consecutive frames

    @property
    def is_image(self) -> bool:
        return len(self.frame_shape) > 1

    @property
    def observation_shape(self) -> tuple[int, ...]:
        return self.frame_shape if self.stack == 1 else (self.stack, *self.frame_shape)


class Truth(NamedTuple):
    """Where things really are. Only the evaluator's environments report it."""

    cells: np.ndarray  # int [..., action_repeat]: the coverage cell on each frame of a step
    position: np.ndarray  # float [..., P]
    distractor: np.ndarray  # float [..., D]; D is 0 where there is none


@dataclass(frozen=True)
class Simulator:
    """An environment that runs outside JAX, in worker processes."""

    # make(truth=...) builds an environment that observes single frames. With `truth` its info
    # also holds the fields of `Truth`.
    make: Callable[..., "gymnasium.Env[Any, Any]"]
    position_size: int = 0  # 0: the position is unknown
    distractor_size: int = 0


@dataclass(frozen=True)
class EnvSpec:
    """An environment, ready to be built as many times as needed."""

    settings: EnvSettings  # with the canonical name, and no "auto" left
    spaces: Spaces
    source: "Simulator | World"
    protocol: str  # one line for people
    action_repeat: int = 1  # frames per step
    option_steps: int = 20  # the K that code error is defined for
    eval_epsilon: float = 0.01
    endless: bool = False  # episodes never end, so the evaluator caps them
