"""What the rest of the library knows about an environment."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import gymnasium
import numpy as np

from eddict.envs.identity import Identity
from eddict.envs.interface import Interface
from eddict.settings import Json, setting

if TYPE_CHECKING:
    from eddict.envs.jax.protocol import ScanEnv

Env = gymnasium.Env[Any, Any]
ROOMS, ROOM_SHIFT = 256, 16  # where there are rooms, the third byte of a coverage cell is its room


@dataclass(frozen=True)
class EnvSettings:
    """The environment."""

    env: str = setting(
        "u_maze", "a name from `eddict list`, a Gymnasium id, module:Id-v0 or module:factory"
    )
    obs: Literal["auto", "pixels", "ram", "state"] = setting(
        "auto", "what the agent sees; auto is pixels on Atari"
    )
    distractor: bool = setting(True, "built-in worlds: whether the distractor moves")
    goal: bool = setting(
        False, "mazes: a far goal pays 1 and ends the episode; on for task methods"
    )
    sticky_actions: float = setting(0.0, "Atari: chance that a frame repeats the last action", 0, 1)
    hide_score: bool = setting(False, "Atari from RAM: blank the bytes that hold the score")
    env_kwargs: Json = setting(Json("{}"), "its keyword arguments in JSON; Atari: mode, difficulty")
    position: str = setting(
        "", "your environment: a key of its info or observation, obs, or module:function"
    )
    cell_size: float = setting(1.0, "your environment: the side of a coverage cell", 1e-12)
    episode_steps: int = setting(
        0, "your environment: a time limit; 0 is its own, or 1,000 if it declares none", 0
    )
    frame_stack: int = setting(1, "your environment: observe this many steps at once", 1, 12)
    env_timeout: float = setting(
        0.0, "seconds until a step or a reset has hung; 0 is 60 (5 on Atari), or more if slow", 0
    )


@dataclass(frozen=True)
class Spaces:
    """Observations and actions, as a network meets them."""

    frame_shape: tuple[int, ...]  # (size,), or (rows, columns, channels)
    dtype: str
    num_actions: int
    stack: int = 1  # an observation is this many consecutive frames
    # A flat frame's runs of (size, whether their numbers share a unit). Empty: they all do.
    blocks: tuple[tuple[int, bool], ...] = ()
    has_action_mask: bool = False  # the environment says which actions it allows at each step
    # Empty if an action is an index. Otherwise it is any vector in [-1, 1], and these are the
    # `num_actions` that stand in for it where a method needs a list.
    action_vectors: tuple[tuple[float, ...], ...] = ()
    method_inputs: tuple[int, ...] = ()  # the entries of a frame that the method sees; empty: all

    @property
    def is_image(self) -> bool:
        return len(self.frame_shape) > 1

    @property
    def is_screen(self) -> bool:
        return self.is_image and self.dtype == "uint8"

    @property
    def frame_size(self) -> int:
        return math.prod(self.frame_shape)

    @property
    def action_size(self) -> int:
        """Of a real-valued action; 0 if actions are indices."""
        return len(self.action_vectors[0]) if self.action_vectors else 0

    def no_actions(self, *shape: int) -> np.ndarray:
        """Zeros with the shape and type of that many actions."""
        if self.action_size:
            return np.zeros((*shape, self.action_size), np.float32)
        return np.zeros(shape, np.int32)

    def random_actions(self, rng: np.random.Generator, *shape: int) -> np.ndarray:
        if self.action_size:
            return rng.uniform(-1, 1, (*shape, self.action_size)).astype(np.float32)
        return rng.integers(self.num_actions, size=shape).astype(np.int32)

    def nearest_listed(self, actions: Any) -> Any:
        """[..., action_size] vectors, NumPy or JAX -> [...] indices into `action_vectors`."""
        listed = np.array(self.action_vectors, np.float32)
        return (2 * actions @ listed.T - np.sum(listed**2, axis=1)).argmax(-1)


class GroundTruth(NamedTuple):
    """Where things really are. Only the evaluator's environments report it."""

    cells: np.ndarray  # int [..., action_repeat]: the coverage cell on each frame of a step
    position: np.ndarray  # float [..., P]
    distractor: np.ndarray  # float [..., D]; D is 0 where there is none


class GoalRules(NamedTuple):
    """What the evaluator must know of an environment to choose the goals of `steering`."""

    min_distance: float = 1.0  # of a goal from its start, in true position
    rest_action: int | None = None  # it releases the controls; None if no action is known to
    death_steps: int = 0  # from a death to the fall of the `lives` in the info


@dataclass(frozen=True)
class Simulator:
    """An environment as one object that is stepped from Python, as worker processes need it."""

    # make(truth=...) builds an environment that observes single frames and takes indices, or
    # lists of numbers, as actions. With `truth` its info also holds the `cells` and the `position`
    # of `GroundTruth`, and `lives` where there are any. With an action mask, its info holds the
    # `allowed` actions.
    make: Callable[..., Env]
    position_size: int = 0  # 0: the position is unknown
    can_save: bool = False  # its environments have `save_state()` and `load_state(state)`
    goals: GoalRules = GoalRules()  # noqa: RUF009  (it is immutable)


@dataclass(frozen=True)
class EnvSpec:
    """An environment, ready to be built as many times as needed."""

    settings: EnvSettings  # with the canonical name, and no "auto" left
    family: Literal["world", "atari", "gymnasium"]
    spaces: Spaces
    identity: Identity
    simulator: Simulator
    make_env: Callable[[], Env]  # as its users meet it
    protocol: str  # one line for people
    jax_env: "ScanEnv | None" = None  # the same as pure functions, which need no workers
    action_repeat: int = 1  # frames per step
    option_steps: int = 20  # the K that code error is defined for
    eval_epsilon: float = 0.01
    endless: bool = False  # episodes never end, so the evaluator caps them
    # (rng, n) -> [n, ...] frames uniform over free space, and their truth; built-in worlds only.
    scatter: Callable[[np.random.Generator, int], tuple[np.ndarray, GroundTruth]] | None = None
    # Beside numbers that move, its frames have entries that seldom change, such as a room's.
    has_slow_entries: bool = False
    has_rooms: bool = False
    # [..., size] frames -> [...] rooms, if they show it. Only the log of training uses it.
    read_room: Callable[[np.ndarray], np.ndarray] | None = None
    has_policy_coverage: bool = False  # it follows METRA's protocol
    paint: Callable[[np.ndarray], np.ndarray] | None = None  # draws a frame, if it has its own way
    make_rendering_env: Callable[[], Env] | None = None  # if `make_env` may not render
    versions: tuple[tuple[str, str], ...] = ()  # of the packages that simulate it

    @property
    def interface(self) -> Interface:
        return self.identity.interface

    @property
    def needs_worker(self) -> bool:
        """Whether it is a user's code that may crash or hang, and so never runs in this process."""
        return self.family == "gymnasium" and not self.jax_env

    def with_real_actions(self) -> "EnvSpec":
        """For an environment whose actions are continuous."""
        spaces = replace(self.spaces, action_vectors=self.interface.actions.vectors())
        listed, real = f"{spaces.num_actions} actions", f"actions of {spaces.action_size} numbers"
        return replace(self, spaces=spaces, protocol=self.protocol.replace(listed, real))
