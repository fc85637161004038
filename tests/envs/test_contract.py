"""What the actor may count on in any environment, whether workers or `lax.scan` step it."""

import dataclasses
import functools
from contextlib import closing

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from policies import policy_for

from eddict.acting.actor import Actor
from eddict.acting.options import Exploration
from eddict.envs.catalog import specify
from eddict.methods.random import Random
from eddict.stateful import dump, parse

ALL, NONE, MIDDLE = np.ones(3, bool), np.zeros(3, bool), np.array([False, True, False])


@dataclasses.dataclass(frozen=True)
class Tally:
    """A `ScanEnv` whose state is nothing like its observation."""

    def reset(self, key, n):
        return {"counts": jnp.zeros((n, 9), int), "salt": (jax.random.uniform(key, (n,)),)}

    def step(self, key, state, actions):
        counts = state["counts"] + jax.nn.one_hot(actions, 9, dtype=int)
        return state | {"counts": counts}, 1.0 * actions, counts[:, 0] > 50, counts.sum(1) >= 99

    def observe(self, state):
        return state["counts"] @ np.eye(9, 4, dtype="f") + state["salt"][0][:, None]

    def ground_truth(self, state):
        return None


@functools.cache
def spec_of(name):
    if name == "tally":
        return dataclasses.replace(spec_of("maze"), jax_env=Tally())
    if name == "maze in workers":
        return dataclasses.replace(spec_of("maze"), jax_env=None)
    if name in ("point_mass", "half_cheetah"):
        pytest.importorskip("mujoco")
    named = {
        "maze": {"env": "u_maze"},
        "ram": {"env": "seaquest", "obs": "ram"},
        "pixels": {"env": "seaquest"},
        "user's JAX": {"env": "jax_toys:Field", "position": "place"},
        "stacked": {"env": "toys:SavedLine", "position": "x", "frame_stack": 3},
        "user": {"env": "toys:SavedLine", "position": "x"},
    }
    if name == "half_cheetah":
        return specify({"env": name}).with_real_actions()
    return specify(named.get(name, {"env": name}))


def actor(name, seed=0):
    policy, stream = policy_for(spec_of(name), Random(), 8), np.random.SeedSequence(seed)
    return closing(Actor(spec_of(name), policy, Exploration(np.ones(3)), stream, 1, truth=True))


def same(a, b):
    return jax.tree.all(jax.tree.map(np.array_equal, (a.unroll, a.truth), (b.unroll, b.truth)))


SAVED = [
    "maze",
    "tally",
    "ram",
    "pixels",
    "user",
    "stacked",
    "user's JAX",
    "point_mass",
    "half_cheetah",
]


@pytest.mark.parametrize("name", [*SAVED, "maze in workers"])
def test_its_unrolls_fit_its_spaces_and_obey_the_masks(name):
    spaces = spec_of(name).spaces
    with actor(name) as playing:
        first = playing.play({}, ALL, ALL).unroll
        second = playing.play({}, NONE, ~MIDDLE).unroll
        third = playing.play({}, MIDDLE, ALL).unroll
    assert first.frames.shape == (3, 8 + spaces.stack, *spaces.frame_shape)
    assert first.frames.dtype == spaces.dtype
    blank = spaces.no_actions(3, 8)
    assert (first.actions.shape, first.actions.dtype) == (blank.shape, blank.dtype)

    def goes_on(before, after):
        ends, starts = before.frames[:, -spaces.stack :], after.frames[:, : spaces.stack]
        return [*map(np.array_equal, ends, starts)]

    assert goes_on(first, second) == [True] * 3
    assert second.valid.any(1).tolist() == [True, False, True]
    assert (second.frames[1, spaces.stack - 1 :] == first.frames[1, -1]).all()
    assert not second.feedback.reward[1].any()
    assert goes_on(second, third) == [True, False, True]


@pytest.mark.parametrize("name", SAVED)
def test_it_goes_on_exactly_from_its_saved_state_alone(name):
    with actor(name, seed=0) as playing, actor(name, seed=1) as other:
        assert not same(playing.collect({}), other.collect({}))
        other.restore(parse(dump(playing.state())))
        for restart in (NONE, MIDDLE, MIDDLE):
            assert same(playing.play({}, restart, ALL), other.play({}, restart, ALL))
