"""Gymnasium wrappers that hand a trained agent's codes and reward to another learner."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import ArrayLike

from eddict.acting.skills import skill_size
from eddict.agent import Agent
from eddict.envs.spec import Env
from eddict.errors import UsageError


class CodeObservation(gymnasium.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Adds the code: at the end of a vector of floats, and otherwise under the key `code`.

    A Dict keeps its other keys, and any other observation goes under `observation`.
    """

    def __init__(self, env: Env, agent: Agent) -> None:
        RecordConstructorArgs.__init__(self, agent=agent, _disable_deepcopy=True)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._agent, space = agent, env.observation_space
        unbounded = np.full_like(agent.encode(copy.deepcopy(space).sample()), np.inf)
        if isinstance(space, spaces.Box) and len(space.shape) == 1 and space.low.dtype.kind == "f":
            low, high = np.r_[space.low, -unbounded], np.r_[space.high, unbounded]
            self.observation_space = spaces.Box(low, high, dtype=low.dtype.type)
        else:
            entries = dict(space) if isinstance(space, spaces.Dict) else {"observation": space}
            if "code" in entries:
                raise UsageError("the observation already has an entry named code")
            self.observation_space = spaces.Dict(
                entries | {"code": spaces.Box(-unbounded, unbounded)}
            )

    def observation(self, observation: Any) -> Any:
        code = self._agent.encode(observation)
        if isinstance(self.observation_space, spaces.Box):
            return np.concatenate([observation, code], dtype=self.observation_space.dtype)
        is_dict = isinstance(self.env.observation_space, spaces.Dict)
        return {**(observation if is_dict else {"observation": observation}), "code": code}


class IntrinsicBonus(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds `scale` times an intrinsic reward, over its root mean square so far.

    If the agent's skills are directions or offsets and no `skill` is given, that is how much
    farther the step takes the code from the episode's first. Otherwise it is `intrinsic_reward`.

    The info has the two parts, as `extrinsic_reward` and `intrinsic_reward`. The agent must get the
    observations that it was trained on, so wrap this before `CodeObservation`.
    """

    def __init__(
        self, env: Env, agent: Agent, scale: float = 1.0, skill: ArrayLike | None = None
    ) -> None:
        RecordConstructorArgs.__init__(
            self, agent=agent, scale=scale, skill=skill, _disable_deepcopy=True
        )
        gymnasium.Wrapper.__init__(self, env)
        obs, action = (copy.deepcopy(s).sample() for s in (env.observation_space, env.action_space))
        agent.intrinsic_reward(obs, action, obs, skill)  # refuses, now, what has none
        self._agent, self._scale, self._skill, self._obs = agent, scale, skill, None
        self._steps, self._mean_square = 0, 0.0
        self._pays_distance = skill is None and bool(skill_size(agent.policy.network.method))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        self._obs = copy.deepcopy(obs)  # an environment may reuse its arrays
        if self._pays_distance:
            self._start, self._distance = self._agent.encode(obs), 0.0
        return obs, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._obs is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        obs, reward, terminated, truncated, info = self.env.step(action)
        if self._pays_distance:
            distance = float(np.linalg.norm(self._agent.encode(obs) - self._start))
            own, self._distance = distance - self._distance, distance
        else:
            own = float(self._agent.intrinsic_reward(self._obs, action, obs, self._skill))
        self._obs, self._steps = copy.deepcopy(obs), self._steps + 1
        self._mean_square += (own**2 - self._mean_square) / self._steps
        bonus = self._scale * own / (self._mean_square**0.5 or 1)
        info = info | {"extrinsic_reward": reward, "intrinsic_reward": bonus}
        return obs, float(np.asarray(reward).item()) + bonus, terminated, truncated, info
