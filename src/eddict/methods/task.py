"""Q(λ) on the environment's own reward."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp

from eddict.learning.method import Heads, Lesson, Method
from eddict.learning.unroll import Unroll
from eddict.settings import setting


@dataclass(frozen=True)
class TaskMethod(Method):
    """The return ends at termination, and bootstraps through a time limit."""

    clip_rewards: bool = setting(False, "clip rewards to [-1, 1] for learning, as DQN does")

    reads_reward = True
    presets = {
        "atari": {"clip_rewards": True},
        "fast": {"success_share": 0.25},
        "fast atari": {"replay_ratio": 4},
        "fast atari ram": {"batch_size": 16},
        "fast gymnasium state q_lambda": {
            "envs": 16,
            "batch_size": 16,
            "replay_ratio": 8,
            "target_period": 10,
        },
        "fast world": {
            "reward_scale": 10,
            # Far from a goal, the best action's lead is otherwise lost in Q's noise.
            "action_gap": 0.8,
            "trace_decay": 0.9,
            "target_period": 10,
            "batch_size": 16,
            "replay_ratio": 8,
            "learning_rate": 1e-3,
            "replay_size": 32_768,
        },
    }

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        assert unroll.feedback is not None
        reward, terminated = unroll.feedback
        return Lesson(
            condition=features[..., :0],
            reward=jnp.clip(reward, -1, 1) if self.clip_rewards else reward,
            continuation=~terminated,
            loss=jnp.zeros(()),
            metrics={"reward": unroll.mean(reward)},
        )


@dataclass(frozen=True)
class Task(TaskMethod):
    """It explores only by ε-greedy dithering."""
