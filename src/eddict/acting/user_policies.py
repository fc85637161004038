"""The policies that users call: `policy(obs)` is an action, `policy.reset()` starts an episode."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eddict.acting.options import Exploration, OptionLoop, Plan
from eddict.acting.policy import Policy, PolicyInput
from eddict.envs.interface import Interface
from eddict.exploring.code_graph import GraphSnapshot
from eddict.exploring.planner import Planner
from eddict.learning.network import Weights

_ALL = np.ones(1, bool)


@dataclass(frozen=True)
class AgentParts:
    """What every such policy needs of an agent."""

    policy: Policy
    weights: Weights
    interface: Interface
    snapshot: GraphSnapshot | None = None

    def frames(self, obs: Any) -> tuple[tuple[int, ...], np.ndarray]:
        """The batch shape of some observations, and their [n, stack, ...] frames."""
        spaces, observations = self.policy.network.spaces, self.interface.observations
        batch_shape, arrays = observations.find(obs)
        return batch_shape, observations.convert(arrays).reshape(
            -1, spaces.stack, *spaces.frame_shape
        )


class UserPolicy(ABC):
    """Plays one environment, in options that its subclass chooses."""

    def __init__(self, parts: AgentParts, seed: int | None = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self.parts, self._policy, self._weights = parts, parts.policy, parts.weights
        self._interface = parts.interface
        self._method, self._spaces = self._policy.network.method, self._policy.network.spaces
        self._first_memory = self._method.memory(1)
        self.reset()

    def reset(self) -> None:
        self._steps = 0
        self._memory = self._first_memory

    def __call__(self, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        """The action obeys an `action_mask` in `info`, or in a Dict observation."""
        frames = self._interface.observations.convert_one(obs)
        frames = frames.reshape(1, self._spaces.stack, *self._spaces.frame_shape)
        given = self.advance(frames, self._interface.actions.allowed(obs, info))
        actions, _, self._memory = self._policy.decide(self._weights, self._memory, frames, given)
        return self._interface.actions.decode(np.asarray(actions)[0].tolist())

    def advance(self, frames: np.ndarray, allowed: np.ndarray | None) -> PolicyInput:
        """All of a step but the network's part."""
        given = self._input(frames).under(None if allowed is None else allowed[None], self._rng)
        self._steps += 1
        return given

    @abstractmethod
    def _input(self, frames: np.ndarray) -> PolicyInput:
        """What to tell the policy, on seeing these [1, stack, ...] frames."""

    def _encode(self, frames: np.ndarray) -> np.ndarray:
        """[n, stack, ...] -> [n, d]."""
        return np.asarray(self._policy.encode(self._weights, frames))[:, 0]


class Option(UserPolicy):
    """One option. Past its K steps it keeps heading for the same goal."""

    def __init__(self, parts: AgentParts, offset: np.ndarray) -> None:
        self._offset = offset[None]
        super().__init__(parts)

    @property
    def done(self) -> bool:
        """Whether the option has had its K steps."""
        return self._steps >= self._policy.steps

    def _input(self, frames: np.ndarray) -> PolicyInput:
        return PolicyInput(self._offset, self._steps == 0, min(self._steps, self._policy.steps - 1))


class Skill(UserPolicy):
    """One skill, option after option."""

    def __init__(self, parts: AgentParts, skill: np.ndarray) -> None:
        self._skill = skill[None]
        super().__init__(parts)

    def _input(self, frames: np.ndarray) -> PolicyInput:
        t = self._steps % self._policy.steps
        return PolicyInput(self._skill, t == 0, t)


class ExploringPolicy(UserPolicy):
    """One option after another, as the evaluator plays them."""

    def __init__(self, parts: AgentParts, exploration: Exploration, seed: int | None) -> None:
        super().__init__(parts, seed)
        self._options = OptionLoop(parts.policy, exploration, self._rng)

    def reset(self) -> None:
        super().reset()
        self._seen: list[np.ndarray] = []  # the running option's frames

    @property
    def goal(self) -> np.ndarray | None:
        """The [d] code that the running option heads for, if the method's options have goals."""
        if not self._seen or not self._method.offset_dim:
            return None
        return self._method.goal(self._encode(self._seen[0]), self._plan.skill)[0]

    def _input(self, frames: np.ndarray) -> PolicyInput:
        t = self._steps % self._policy.steps
        if t == 0:
            if self._seen and self._options.needs_codes:
                codes = self._encode(np.vstack([*self._seen, frames]))[None]
                self._options.end(self._plan, codes, frames, self.parts.snapshot)
            self._plan: Plan = self._options.begin(_ALL & (self._steps == 0), _ALL)
            self._seen = []
        self._seen.append(frames)
        return self._plan.at(t)


class Reacher(UserPolicy):
    """Heads for the planner's next waypoint, and at last for the goal, with a new option a step."""

    LEG_STEPS = 4  # between waypoints
    GAIN = 3.0  # a small gap is overstated, or the policy would not bother to close it

    def __init__(self, parts: AgentParts, planner: Planner) -> None:
        self._planner = planner
        super().__init__(parts)

    def reset(self) -> None:
        super().reset()
        self._planner.reset()

    def _input(self, frames: np.ndarray) -> PolicyInput:
        code = self._encode(frames)
        if self._steps % self.LEG_STEPS == 0:
            self._waypoint: np.ndarray = self._planner.waypoint(code[0], frames[0])
        gain = 1.0 if self._method.longest_offset > 1 else self.GAIN  # that one is paid to arrive
        aim = code + gain * (self._waypoint - code)
        offset = aim - self._method.goal(code, 0 * code)
        offset /= max(1.0, float(np.linalg.norm(offset)) / self._method.longest_offset)
        # With a whole option's time in hand the policy dawdles, so it is always half way through.
        return PolicyInput(offset, True, self._policy.steps // 2)
