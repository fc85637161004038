"""`task` against Stable-Baselines3's DQN. Run it when nothing else is running."""

import numpy as np
from common import header, main, rate, row, training
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

import eddict

GAME, REPLAYS = "seaquest", 8  # DQN's own: 32 transitions every 4 steps
TURNS, SECONDS = 3, 4

# Both sides have float32 and the same layers. Theirs also has a target network.
PLAIN = {"precision": "float32", "dueling": False, "layer_norm": False, "normalise": False}
NETWORKS = {
    "pixels": ({"torso": "nature", "width": 512, "head_depth": 0}, "CnnPolicy", []),
    "ram": ({"width": 128, "head_depth": 1}, "MlpPolicy", [128, 128]),
}


def _theirs(obs: str, envs: int):
    """On our environment, which is quicker than their Atari wrappers."""
    _, policy, layers = NETWORKS[obs]
    model = DQN(
        policy,
        DummyVecEnv([lambda: eddict.make_env(GAME, obs=obs)] * envs),
        buffer_size=10_000,
        learning_starts=0,
        batch_size=4 * envs * REPLAYS,
        train_freq=4,
        policy_kwargs={"net_arch": layers},
        seed=0,
    )

    def step() -> int:
        before = model.num_timesteps
        model.learn(64, reset_num_timesteps=False)
        return 4 * (model.num_timesteps - before)

    step()
    return step


def dqn() -> None:
    header("Observations", "DQN, frames/s", "DQN, 16 envs", "`task`", "With a target network")
    for obs, (network, *_) in NETWORKS.items():
        ours = {"env": GAME, "method": "task", "obs": obs, "replay_ratio": REPLAYS}
        ours |= PLAIN | network
        with training(**ours) as usual, training(**ours, target_period=100) as with_target:
            rivals = _theirs(obs, envs=1), _theirs(obs, envs=16), usual, with_target
            turns = [[rate(step, SECONDS) for step in rivals] for _ in range(TURNS)]
        recipe, *others = np.mean(turns, axis=0)
        row(obs, f"{recipe:,.0f}", *(f"{speed / recipe:.1f}×" for speed in others))


if __name__ == "__main__":
    main(dqn)
