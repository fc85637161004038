"""`task` against other libraries' learners, at equal work. Run it when nothing else is running."""

from collections.abc import Callable

import numpy as np
from common import header, main, rate, row, training
from stable_baselines3 import DQN, SAC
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


def _sac(library: type, env: str, envs: int, updates: int) -> Callable[[], int]:
    """With one critic, as ours has. It makes that many updates of 256 for each 1,280 steps."""
    model = library(
        "MlpPolicy",
        DummyVecEnv([lambda: eddict.make_env(env)] * envs),
        buffer_size=100_000,
        learning_starts=0,
        batch_size=256,
        train_freq=1280 // envs,
        gradient_steps=updates,
        policy_kwargs={"net_arch": [256, 256], "n_critics": 1},
        seed=0,
    )

    def step() -> int:
        model.learn(1280, reset_num_timesteps=False)
        return 1280

    step()
    return step


def sac() -> None:
    """It needs `pip install sbx-rl`, which takes JAX back to 0.11 for both sides."""
    import sbx

    header("Body", "Steps an update", "SB3's SAC, steps/s", "SBX's", "`task`")
    for env, replay_ratio in (("ant", 32), ("half_cheetah", 32), ("half_cheetah", 320)):
        with training(env=env, method="task", replay_ratio=replay_ratio) as ours:
            rivals = *(_sac(library, env, 64, replay_ratio) for library in (SAC, sbx.SAC)), ours
            turns = [[rate(step, 2) for step in rivals] for _ in range(TURNS)]
        usual, *others = np.mean(turns, axis=0)
        row(env, 1280 // replay_ratio, f"{usual:,.0f}", *(f"{x / usual:.1f}×" for x in others))


def pure_jax_dqn() -> None:
    """Both make an update of 320 transitions for each step of 64 environments."""
    import gymnax
    import jax
    import rejax

    class EarlierApi(type(gymnax.make("MountainCar-v0")[0])):
        """Rejax expects one flag for the end of an episode."""

        def step(self, *inputs):
            obs, state, reward, terminated, truncated, info = super().step(*inputs)
            return obs, state, reward, terminated | truncated, info

    sizes = {"num_envs": 64, "batch_size": 320, "fill_buffer": 0, "target_update_freq": 640}
    theirs = rejax.DQN.create(env=EarlierApi(), ddqn=False, **sizes)
    state = [theirs.init_state(jax.random.PRNGKey(0))]
    train = jax.jit(lambda s: jax.lax.fori_loop(0, 200, lambda _, s: theirs.train_iteration(s), s))

    def step() -> int:
        state[0] = jax.block_until_ready(train(state[0]))
        return 200 * 64

    for _ in range(2):  # the first call changes weak types, so the second compiles too
        step()
    ours = {"envs": 64, "batch_size": 16, "replay_ratio": 5, "width": 64, **PLAIN}
    with training(env="gymnax/MountainCar-v0", method="task", **ours) as our_step:
        usual, speed = np.mean([(rate(step), rate(our_step)) for _ in range(5)], axis=0)
    header("Rejax's DQN, steps/s", "`task`")
    row(f"{usual:,.0f}", f"{speed / usual:.1f}×")


if __name__ == "__main__":
    main(dqn, sac, pure_jax_dqn)
