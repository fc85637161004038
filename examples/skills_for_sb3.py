"""Solve a sparse task with Stable-Baselines3, acting through options learned without reward.

Needs `pip install stable-baselines3`.
"""

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import eddict

agent = eddict.train("MountainCar-v0", frames="100k")

env = Monitor(eddict.SkillActions(gymnasium.make("MountainCar-v0"), agent))
model = PPO("MlpPolicy", env, n_steps=256, learning_rate=3e-3, seed=0, device="cpu")
model.learn(total_timesteps=3000)
mean, _ = evaluate_policy(model, env, n_eval_episodes=20)
print(f"return {mean:.0f}; never reaching the flag scores -200")
