import gymnasium
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from toys import Line

import eddict


@pytest.mark.usefixtures("_no_report")
@pytest.mark.parametrize("mode", AutoresetMode)
def test_its_episodes_are_whole_in_each_autoreset_mode(mode, tmp_path):
    envs = SyncVectorEnv([Line] * 3, autoreset_mode=mode)
    tiny = {"frames": 1, "envs": 2, "workers": 1, "eval_episodes": 2, "method": "random"}
    summary = eddict.train(envs, **tiny, out=tmp_path, quiet=True).summary
    assert summary["return"] == summary["episode_steps"] == 200
    assert not envs.closed


def test_a_native_one_keeps_its_arguments():
    envs = gymnasium.make_vec("CartPole-v1", 3, max_episode_steps=2, sutton_barto_reward=True)
    for given in (envs, lambda: envs):
        env = eddict.make_env(given)
        env.reset(seed=0)
        assert [env.step(0)[1:4] for _ in range(2)] == [(0, False, False), (0, False, True)]


def test_a_wrapper_of_the_whole_vector_is_refused_rather_than_dropped():
    envs = gymnasium.wrappers.vector.NormalizeObservation(SyncVectorEnv([Line]))
    with pytest.raises(eddict.UsageError, match="NormalizeObservation wraps the whole vector"):
        eddict.make_env(envs)
