"""An agent's options as the actions of an environment, for any other learner."""

from typing import Any

import gymnasium
import numpy as np

from eddict.acting.user_policies import UserPolicy
from eddict.agent import Agent
from eddict.errors import UsageError


class SkillActions(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """One action is one option, which ends early if the episode does.

    An action is a skill's index, if the method's skills can be counted. Otherwise it is in
    [-1, 1]^d: a direction, or an offset, which is shortened to length 1 if it is longer. With
    `discrete`, for learners such as DQN, that becomes a number too: 0, or either way along one of
    the d axes. The reward is the option's sum, and `info["option_steps"]` is its length.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], agent: Agent, discrete: bool = False) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, agent=agent, discrete=discrete, _disable_deepcopy=True
        )
        gymnasium.Wrapper.__init__(self, env)
        skill = agent.sample_skills(1)[0]
        agent.skill(skill)  # refuses, now, an agent that cannot play one
        self._agent, self._obs = agent, None
        self._skills: np.ndarray | None = None  # for each action, if they are numbers
        if count := agent.policy.network.method.num_skills:
            self._skills = np.arange(count)
        elif discrete:
            self._skills = np.vstack([0 * skill, np.eye(len(skill)), -np.eye(len(skill))])
        self.action_space = (
            gymnasium.spaces.Box(-1, 1, skill.shape, np.float32)
            if self._skills is None
            else gymnasium.spaces.Discrete(len(self._skills))
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._obs, self._info = self.env.reset(seed=seed, options=options)
        return self._obs, _without_mask(self._info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._obs is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if self._skills is not None and not 0 <= action < len(self._skills):
            raise UsageError(f"action {action} is outside 0 to {len(self._skills) - 1}")
        agent, skill = self._agent, action if self._skills is None else self._skills[action]
        if agent.offset_dim:
            policy: UserPolicy = agent.option(np.divide(skill, max(1.0, np.linalg.norm(skill))))
        else:
            policy = agent.skill(skill)
        total, steps, terminated, truncated = 0.0, 0, False, False
        while steps < agent.policy.steps and not (terminated or truncated):
            action = policy(self._obs, self._info)
            self._obs, reward, terminated, truncated, self._info = self.env.step(action)
            total, steps = total + float(np.asarray(reward).item()), steps + 1
        info = _without_mask(self._info) | {"option_steps": steps}
        return self._obs, total, terminated, truncated, info


def _without_mask(info: dict[str, Any]) -> dict[str, Any]:
    """The mask is of the environment's actions, and every option is allowed."""
    return {name: value for name, value in info.items() if name != "action_mask"}
