"""The trained agent that users hold."""

import contextlib
import dataclasses
import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from eddict import exploring, machine, user_code
from eddict.acting.evaluation import Evaluation
from eddict.acting.evaluator import Evaluator
from eddict.acting.options import Exploration
from eddict.acting.policy import Policy
from eddict.acting.rewards import intrinsic_reward
from eddict.acting.skills import play_skills, read_skill, sample_skills, skill_size
from eddict.acting.steering import measure_steering
from eddict.acting.user_policies import AgentParts, ExploringPolicy, Option, Reacher, Skill
from eddict.envs.catalog import check_names, override, specify
from eddict.envs.identity import Identity
from eddict.envs.interface import Interface
from eddict.envs.jax.conversion import to_frames
from eddict.envs.spec import EnvSettings, EnvSpec
from eddict.errors import UsageError
from eddict.exploring.code_graph import CodeGraph, GraphSnapshot
from eddict.exploring.explorer import Explorer
from eddict.exploring.partial_goals import read_partial_goal, regress_code
from eddict.exploring.planner import Planner
from eddict.learning.method import Method
from eddict.learning.network import Weights
from eddict.learning.offsets import draw_offsets
from eddict.seeds import Stream
from eddict.settings import Setting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPISODES = Setting("episodes", int, "whole episodes in the final evaluation", 1, 100_000)
SEED = Setting("seed", int, "the source of all randomness", 0)
_CHUNK = 1024  # observations converted at once, so that memory does not grow with the input
_SKILLS = Setting("n", int, "how many skills to sample", 0, 10**7)
_EPSILON = Setting("epsilon", float, "the chance of a random action", 0, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Agent:
    """Weights, and all that is needed to use them. `eddict.train` and `eddict.load` return one.

    It takes observations as the environment gives them, and gives actions as it takes them.
    """

    method: str
    env: EnvSettings
    seed: int
    frames: int  # of training
    explore: str  # the explorer that it was trained with, and uses unless told otherwise
    interface: Interface
    policy: Policy
    weights: Weights
    graph: CodeGraph | None
    eval_episodes: int = 20  # of its run's final evaluation
    own_explorer: type[Explorer] | None = None  # if that is users' code
    # Of the run, on the agent that `train` returns. One that was stopped has no summary.
    folder: Path | None = None
    metrics: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] | None = None

    def __repr__(self) -> str:
        codes = f", codes of size {self.offset_dim}" if self.offset_dim else ""
        return (
            f"<Agent: {self.method} on {self.env.env} ({self.env.obs}), seed {self.seed}, "
            f"{self.frames:,} frames{codes}>"
        )

    @property
    def offset_dim(self) -> int:
        """The size of an option's offset; 0 if the method has no such options."""
        return self.policy.network.method.offset_dim

    @functools.cached_property
    def unready(self) -> str | None:
        """Why it cannot be used, if its training stopped within the method's warm-up."""
        network = self.policy.network
        return network.method.unready(network.bind(self.weights).heads)

    def encode(self, obs: Any) -> np.ndarray:
        """The code [d] of one observation, or the codes [..., d] of a batch of any size."""
        self._need_map()
        spaces, observations = self.policy.network.spaces, self.interface.observations
        batch_shape, arrays = observations.find(obs)
        pieces = []
        for start in range(0, max(len(arrays[0]), 1), _CHUNK):
            chunk = observations.convert([array[start : start + _CHUNK] for array in arrays])
            frames = chunk.reshape(len(chunk), spaces.stack, *spaces.frame_shape)
            pieces.append(self.policy.encode_all(self.weights, frames))
        return np.concatenate(pieces).reshape(*batch_shape, pieces[0].shape[1])

    def encoder(self, obs: Any) -> jax.Array:
        """`encode` as a pure JAX function, for `jit`, `vmap` and `grad`. It checks only shapes."""
        with jax.ensure_compile_time_eval():
            self._need_map()
        spaces, frames = self.policy.network.spaces, to_frames(self.interface.observations, obs)
        batch = frames.reshape(-1, spaces.stack, *spaces.frame_shape)
        codes: Any = self.policy.encode(self.weights, batch)
        return codes.reshape(*frames.shape[:-1], codes.shape[-1])

    def intrinsic_reward(
        self, obs: Any, action: ArrayLike, next_obs: Any, skill: ArrayLike | None = None
    ) -> np.ndarray:
        """What the method pays for one step, or [...] for a batch of steps. It learns nothing.

        A `skill` is one for all steps or one for each. Without it, a method whose skills are
        directions or offsets pays the distance that the code moves.
        """
        if not self.policy.network.method.learns or self.policy.network.method.reads_reward:
            raise UsageError(f"{self.method} has no intrinsic reward")
        return intrinsic_reward(self._parts, obs, action, next_obs, skill)

    def plot(self, observations: Any = None) -> "Figure":
        """The map, with the path of a sequence of `observations` on it."""
        from eddict.map_figure import map_figure  # Matplotlib is slow to import

        if observations is None and self.graph is None:
            raise UsageError("this agent has no graph of its map to draw; give it observations")
        path = None if observations is None else np.atleast_2d(self.encode(observations))
        if path is not None and (path.ndim > 2 or not len(path)):
            raise UsageError(f"a path is one sequence of observations, not {path.shape[:-1]}")
        nodes = self.graph.nodes if self.graph else None
        return map_figure(f"{self.method} on {self.env.env}", nodes, path)

    def option(self, offset: ArrayLike) -> Option:
        """The policy that moves the code by `offset`, from the first observation it is given.

        Training offsets lie in the unit ball.
        """
        self._need_offsets("options")
        vector = np.array(offset, np.float32)
        if vector.shape != (self.offset_dim,) or not np.isfinite(vector).all():
            raise UsageError(f"an offset must be {self.offset_dim} finite numbers, not {offset!r}")
        return Option(self._parts, vector)

    def sample_skills(self, n: int, seed: int | None = None) -> np.ndarray:
        """[n] indices if the method's skills can be counted, and otherwise [n, d] directions."""
        rng = np.random.default_rng(None if seed is None else SEED.read(seed))
        return sample_skills(self._skill_method, rng, _SKILLS.read(n))

    def skill(self, skill: ArrayLike) -> Skill:
        """The policy that holds one of `sample_skills` for as long as it is called."""
        return Skill(self._parts, read_skill(self._skill_method, skill))

    def explorer(
        self,
        seed: int | None = None,
        explore: str | type[Explorer] | None = None,
        epsilon: float = 0.01,
    ) -> ExploringPolicy:
        """The policy that chains options, which the explorer `explore` chooses."""
        epsilon, seed = _EPSILON.read(epsilon), None if seed is None else SEED.read(seed)
        prior = None
        if self.policy.network.method.longest_offset > 1:  # in training alone
            prior = functools.partial(draw_offsets, dim=self.offset_dim)
        exploration = Exploration(np.array([epsilon]), self._explorer(explore), prior=prior)
        return ExploringPolicy(self._parts, exploration, seed)

    def reacher(self, goal_obs: Any) -> Reacher:
        """The policy that travels to where `goal_obs` was seen, and stays there.

        Of a Dict observation, the goal may give only some entries. It may also be a goal
        environment's `desired_goal`.
        """
        self._need_offsets("reacher")
        if self.graph is None:
            raise UsageError("this checkpoint has no graph to plan over; let the run finish")
        frames = None
        if partial := read_partial_goal(self.interface.observations, goal_obs):
            goal = self._complete(self.graph.frames, *partial)
        else:
            goal, frames = self.encode(goal_obs), self._parts.frames(goal_obs)[1][0]
        if goal.ndim != 1:
            raise UsageError(f"a goal is one observation, not a batch of {goal.shape[:-1]}")
        knows_far_goals = self.policy.network.method.longest_offset > 1
        return Reacher(self._parts, Planner(self.graph, goal, frames, knows_far_goals))

    def evaluate(
        self,
        episodes: int | None = None,
        seed: int | None = None,
        explore: str | type[Explorer] | None = None,
        **env_settings: Any,
    ) -> Evaluation:
        """Plays whole episodes. With the defaults, this is the run's final evaluation.

        `env_settings` override the run's. An `env` or a `position` that is your own code must
        be given again, since a saved agent never makes us import anything.
        """
        episodes = EPISODES.read(self.eval_episodes if episodes is None else episodes)
        spec = self.specify(**env_settings)
        return self.evaluate_on(spec, machine.cores(), episodes, seed, explore)

    def specify(self, **env_settings: Any) -> EnvSpec:
        """The environment that it was trained on, with these settings changed."""
        check_names(env_settings)
        spec = specify(override(dataclasses.asdict(self.env), env_settings), saved=self.interface)
        if change := Identity(self.interface).difference(spec.identity):
            name = spec.settings.env
            raise UsageError(f"{name} has other spaces than the agent was trained on: {change}")
        return spec.with_real_actions() if self.policy.network.spaces.action_size else spec

    def evaluate_on(
        self,
        spec: EnvSpec,
        workers: int,
        episodes: int,
        seed: int | None = None,
        explore: str | type[Explorer] | None = None,
    ) -> Evaluation:
        self._need_ready()
        seed = SEED.read(self.seed if seed is None else seed)
        stream, explorer = Stream.FINAL_EVALUATOR.of(seed), self._explorer(explore)
        evaluator = Evaluator(spec, self.policy, stream, workers, episodes, explorer, episodes)
        with contextlib.closing(evaluator):
            result = evaluator.evaluate(self.weights, snapshot=self._parts.snapshot)
        steering = measure_steering(spec, self.policy, self.weights, Stream.STEERING.of(seed))
        paths = play_skills(spec, self.policy, self.weights, Stream.SKILLS.of(seed), workers)
        protocol = f"{spec.settings.env}: {spec.protocol}"
        return dataclasses.replace(result, protocol=protocol, steering=steering, paths=paths)

    @property
    def _parts(self) -> AgentParts:
        self._need_ready()
        snapshot = self.graph and GraphSnapshot(self.graph, self.weights)
        return AgentParts(self.policy, self.weights, self.interface, snapshot)

    @property
    def _skill_method(self) -> Method:
        if not skill_size(method := self.policy.network.method):
            raise UsageError(f"{self.method} has no skills")
        return method

    @functools.cached_property
    def _has_map(self) -> bool:
        spaces = self.policy.network.spaces
        frames = jax.ShapeDtypeStruct((1, spaces.stack, *spaces.frame_shape), spaces.dtype)
        return jax.eval_shape(self.policy.encode, self.weights, frames) is not None

    def _complete(
        self, frames: np.ndarray | None, columns: list[int], values: np.ndarray
    ) -> np.ndarray:
        """The code of a goal that has these values in these columns."""
        if frames is None:
            raise UsageError(
                "this agent was saved with no states to complete a goal from. Give a whole "
                "observation, or continue its run."
            )
        codes = np.asarray(self.policy.encode(self.weights, frames[:, None]))[:, 0]
        return regress_code(frames[:, columns], codes, values)

    def _explorer(self, explore: str | type[Explorer] | None) -> type[Explorer]:
        if not explore and user_code.is_code(self.explore) and not (explore := self.own_explorer):
            user_code.refuse_saved({"explore": self.explore}, given={})
        name, kind = exploring.find(explore or self.explore)
        if kind.steers:
            self._need_offsets(name)
        return kind

    def _need_ready(self) -> None:
        if self.unready:
            raise UsageError(f"{self.unready}. Continue its run with a larger budget.")

    def _need_map(self) -> None:
        self._need_ready()
        if not (self.offset_dim or self._has_map):
            raise UsageError(f"{self.method} learns no map, so it has no codes")

    def _need_offsets(self, feature: str) -> None:
        if not self.offset_dim:
            raise UsageError(f"{self.method} has no {feature}: its skills are not offsets on a map")
