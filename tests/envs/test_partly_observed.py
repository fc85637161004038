"""Stacks of frames, and the test of whether one observation tells the position."""

import functools

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from toys import Line, Sampler

import eddict
from eddict.envs.catalog import specify
from eddict.envs.observability import ENOUGH, observed_position_r2, read_out_r2


class Reusing(Line):
    def observe(self):
        vars(self).setdefault("array", np.zeros(2))[:] = self.x, self.t
        return self.array


def test_a_stack_starts_with_repeats_and_keeps_arrays_that_are_reused():
    env = eddict.make_env(Reusing, frame_stack=3)
    assert env.reset(seed=0)[0].tolist() == [[0, 0]] * 3
    env.step(-1)
    assert env.step(-1)[0].tolist() == [[0, 0], [-1, 1], [-2, 2]]
    assert env.reset()[0].tolist() == [[0, 0]] * 3


def test_text_and_the_action_mask_are_not_stacked():
    rest = spaces.Tuple([spaces.Text(3), spaces.Discrete(4, start=2)])
    space = spaces.Dict(action_mask=spaces.MultiBinary(2), rest=rest)
    env = eddict.make_env(functools.partial(Sampler, space), frame_stack=3)
    env.reset(seed=0)
    obs = env.step(0)[0]
    assert env.observation_space.contains(obs)
    assert (obs["action_mask"].shape, type(obs["rest"][0]), len(obs["rest"][1])) == ((2,), str, 3)


def test_the_position_is_the_newest_of_a_jax_environments_stack():
    spec = specify({"env": "jax_toys:Field", "position": "place", "frame_stack": 2})
    env = spec.simulator.make(truth=True)
    env.reset(seed=0)
    frame, *_, info = env.step([1.0, -1.0])
    assert (frame[12:].tolist(), info["position"].tolist()) == ([0, 0, 1, -1], [1, -1])


def speed_alone():
    space = spaces.Box(-1, 1, (1,))
    env = gymnasium.make("Pendulum-v1")
    return gymnasium.wrappers.TransformObservation(env, lambda obs: obs[2:] / 8, space)


def height(env, obs, info):
    return np.cos(env.unwrapped.state[0])


def test_a_pendulums_speed_does_not_tell_its_height_but_its_whole_observation_does():
    hidden, seen = (specify({"env": e, "position": height}) for e in (speed_alone, "Pendulum-v1"))
    assert observed_position_r2(hidden) < ENOUGH < 0.95 < observed_position_r2(seen)


@pytest.mark.parametrize("kind", ["among noise", "not linear"])
def test_a_position_that_is_there_is_found(kind):
    rng = np.random.default_rng(0)
    position = rng.uniform(0, 6, (2000, 1))
    noisy = np.hstack([1e-4 * position, rng.normal(size=(2000, 100))])
    inputs = noisy if kind == "among noise" else np.hstack([np.sin(position), np.cos(position)])
    assert read_out_r2(inputs, position, np.arange(2000) // 100) > 0.95
