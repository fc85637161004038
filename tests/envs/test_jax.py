"""Users' pure-JAX environments, and those of gymnax and Brax."""

import sys
from contextlib import closing

import flax
import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnasium import spaces
from jax_toys import Field
from policies import policy_for

import eddict
from eddict.acting.actor import Actor
from eddict.acting.options import Exploration
from eddict.envs.actions import read_action_space
from eddict.envs.catalog import specify
from eddict.envs.jax.conversion import to_actions, to_frames
from eddict.envs.jax.worlds import WORLDS
from eddict.envs.observations import read_observation_space
from eddict.methods.random import Random

pytestmark = pytest.mark.usefixtures("_no_report")
FIELD = {"env": Field, "position": "place", "eval_every": 0, "eval_episodes": 4, "quiet": True}
SMALL = {"envs": 16, "width": 32, "batch_size": 32}


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(-1, 1, (3, 2)),
        spaces.MultiDiscrete([3, 5], start=[-1, 2]),
        spaces.Box(0, 255, (3, 100, 131), np.uint8),
        spaces.Box(0, 9, (17, 19), np.int32),
        spaces.Box(0, 255, (7, 7, 3), np.uint8),
        spaces.Dict(a=spaces.Box(0, 1, (40, 50, 2)), b=spaces.Tuple([spaces.Discrete(4)])),
    ],
    ids=str,
)
def test_observations_are_read_as_on_the_host(space):
    observations = read_observation_space(space)
    batch_space = gymnasium.vector.utils.batch_space(space, 3)
    batch_space.seed(0)
    expected = observations.convert(observations.find(batch := batch_space.sample())[1])
    frames = jax.jit(lambda obs: to_frames(observations, obs))(batch)
    assert frames.dtype == expected.dtype
    rounding = 1 if expected.dtype == np.uint8 else 1e-5
    np.testing.assert_allclose(np.float32(frames), expected, atol=rounding)


@pytest.mark.parametrize(
    "space",
    [spaces.Discrete(3, start=-1), spaces.MultiDiscrete([2, 3]), Field.action_space],
    ids=str,
)
def test_actions_are_given_as_on_the_host_and_read_back(space):
    actions = read_action_space(space)
    vectors = [np.float32([[-1, 1], [0.5, -0.25]])] * actions.is_continuous
    for chosen in (np.arange(actions.count), *vectors):
        given = to_actions(actions, jnp.asarray(chosen))
        np.testing.assert_array_equal(given, [*map(actions.decode, chosen.tolist())])
        np.testing.assert_array_equal(actions.encode(given, chosen.ndim > 1), chosen)


@pytest.mark.slow
@pytest.mark.usefixtures("_optimised")
def test_eddict_learns_to_go_far_in_one(tmp_path):
    agent = eddict.train(**FIELD, **SMALL, frames="30k", out=tmp_path)
    assert min(agent.summary["position_r2"]) > 0.98
    assert agent.summary["steering"] > 0.3  # standing still scores 0
    assert agent.summary["episodic_coverage"] > 30  # random actions visit 19 cells
    assert agent.summary["episode_steps"] <= 50


def play(spec, unrolls):
    policy, seed = policy_for(spec, Random(), 20), np.random.SeedSequence(0)
    with closing(Actor(spec, policy, Exploration(np.ones(3)), seed, 1, truth=True)) as actor:
        return [actor.collect({}) for _ in range(unrolls)]


def test_our_own_mazes_keep_the_protocol():
    spec = specify({"env": lambda: WORLDS["u_maze"], "position": "obs", "episode_steps": 30})
    first, second = play(spec, 2)
    assert (first.unroll.valid.sum(), second.unroll.valid.sum()) == (60, 30)
    np.testing.assert_array_equal(first.truth.position, first.unroll.frames)


def test_a_scripts_own_class_of_state_is_taken_and_keeps_its_fractions():
    @flax.struct.dataclass
    class Local:  # a worker gets a copy of it that JAX does not know
        x: jax.Array
        before: jax.Array

    class Creep:
        observation_space, action_space = spaces.Box(0, 9, (1,)), spaces.Discrete(2)
        max_episode_steps = np.int64(4)

        def reset(self, key, n):
            return Local(*jnp.ones((2, n, 1), int))

        def step(self, key, state, actions):
            return Local(state.x + 0.25, state.x), *jnp.zeros((3, len(actions)))

        def observe(self, state):
            return state.before

    (rollout,) = play(specify({"env": Creep}), 1)
    assert rollout.unroll.frames[0, :6, 0].tolist() == [1, 1, 1.25, 1.5, 1.75, 1.75]


def broken(**changes):
    return type("Broken", (Field,), changes)


def step_with(change):
    return broken(step=lambda *inputs: change(*Field.step(*inputs)))


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (broken(action_space=3), "action_space must be Gymnasium's"),
        (step_with(lambda *outputs: outputs[:3]), "step must give the state, and n rewards"),
        (step_with(lambda state, *rest: ([state], *rest)), "of the same structure"),
        (step_with(lambda state, *rest: (state, *rest) if state.place.any() else 0), "Tracer"),
    ],
)
def test_one_that_breaks_the_protocol_is_named(kind, message):
    with pytest.raises(eddict.UsageError, match=f"(?s)Broken.*{message}"):
        eddict.make_env(kind)


def test_a_simulation_that_blows_up_is_named():
    def blow_up(state, reward, *ends):
        return state, jnp.where(len(reward) > 1, jnp.nan, reward), *ends  # not in the first trial

    with pytest.raises(eddict.UsageError, match="blew up"):
        play(specify({"env": step_with(blow_up)}), 1)


@pytest.mark.parametrize("name", ["gymnax/MountainCar-v0", "brax/ant"])
def test_a_missing_extra_is_named(name, monkeypatch):
    monkeypatch.setitem(sys.modules, library := name.partition("/")[0], None)
    with pytest.raises(eddict.UsageError, match=rf"pip install 'eddict\[{library}]'"):
        specify({"env": name})


def test_gymnax_keeps_an_episodes_last_observation_and_takes_parameters():
    pytest.importorskip("gymnax")
    spec = specify({"env": "gymnax/CartPole-v1", "env_kwargs": {"x_threshold": 0.03}})
    (rollout,) = play(spec, 1)
    ended = rollout.unroll.feedback.terminated.any(1)
    last = np.asarray(rollout.unroll.frames)[ended, -1]
    assert spec.identity.episode_steps == 500
    assert ended.any()
    assert np.all((abs(last[:, 0]) > 0.03) | (abs(last[:, 2]) > 0.2))


def test_a_wrapped_gymnax_is_refused():
    gymnax = pytest.importorskip("gymnax")
    from gymnax.wrappers import FlattenObservationWrapper

    with pytest.raises(eddict.UsageError, match="Give the environment itself"):
        eddict.make_env(lambda: FlattenObservationWrapper(gymnax.make("Catch-bsuite")[0]))


@pytest.mark.slow
def test_brax_is_played_to_its_own_time_limit():
    envs = pytest.importorskip("brax.envs")
    spec = specify({"env": lambda: envs.create("fast", episode_length=7), "position": "obs"})
    (rollout,) = play(spec, 1)
    assert rollout.unroll.valid.sum(1).tolist() == [7] * 3
    assert not rollout.unroll.feedback.terminated.any()
    assert rollout.truth.position[:, -1].any()  # where it ended, and not the next start
