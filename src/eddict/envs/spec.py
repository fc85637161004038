"""What the rest of the library knows about an environment."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from eddict.errors import UsageError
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
    def frame_size(self) -> int:
        return math.prod(self.frame_shape)

    @property
    def observation_shape(self) -> tuple[int, ...]:
        return self.frame_shape if self.stack == 1 else (self.stack, *self.frame_shape)

    def frames_of(self, obs: ArrayLike) -> tuple[tuple[int, ...], np.ndarray]:
        """A user's observations as their batch shape and [n, stack, ...] frames, once checked."""
        array, shape = np.asarray(obs), self.observation_shape
        if array.shape[-len(shape) :] != shape:
            raise UsageError(f"an observation must have shape {shape}, not {array.shape}")
        if self.dtype == "uint8" and array.dtype != np.uint8:
            if array.dtype.kind not in "iuf" or np.any(array != np.clip(array.round(), 0, 255)):
                raise UsageError("an observation must hold unscaled bytes, from 0 to 255")
        elif array.dtype.kind not in "iuf":
            raise UsageError(f"an observation must hold numbers, not {array.dtype}")
        elif array.dtype.kind == "f" and not np.isfinite(array).all():
            raise UsageError("an observation holds NaN or infinity")
        return array.shape[: -len(shape)], array.reshape(-1, self.stack, *self.frame_shape)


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
