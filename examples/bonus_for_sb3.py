"""PPO reaches MountainCar's flag with our wrappers. Needs `pip install stable-baselines3`."""

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

import eddict

agent = eddict.train("MountainCar-v0", frames="100k")
env = eddict.CodeObservation(eddict.IntrinsicBonus(gymnasium.make("MountainCar-v0"), agent), agent)
model = PPO("MlpPolicy", env, n_steps=512, gamma=0.95, learning_rate=1e-3, seed=0).learn(40_000)
mean, _ = evaluate_policy(model, eddict.CodeObservation(gymnasium.make("MountainCar-v0"), agent))
print(f"return {mean:.0f}; never reaching the flag scores -200")
