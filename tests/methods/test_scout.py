import dataclasses

import gymnasium
import jax.numpy as jnp
import numpy as np
import pytest
from compiling import optimised
from stopping import TINY, weights
from toys import Cliff

import eddict
from eddict.methods.scout.episodic_counts import EpisodicCounts
from eddict.store.folder import RunFolder
from eddict.training.configure import configure

CLIFF = {"env": "toys:Cliff", "position": "place"}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    settings = {"warm_up": 4000, "envs": 32, "batch_size": 16, "width": 64, "eval_every": 0}
    settings |= {"method": "scout", "frames": "120k", "eval_episodes": 1}
    with optimised():
        return eddict.train(**CLIFF, **settings, out=tmp_path_factory.mktemp("cliff"), quiet=True)


def figures(agent, **changes):
    network = agent.policy.network
    network = network.clone(method=dataclasses.replace(network.method, **changes))
    changed = dataclasses.replace(agent, policy=dataclasses.replace(agent.policy, network=network))
    return changed.evaluate(10, **CLIFF).figures()


def test_the_code_is_the_place_and_none_of_the_decoys(agent):
    obs = Cliff().reset(seed=0)[0]
    changes = agent.encode(obs ^ (4 * np.eye(6, dtype=np.uint8))) - agent.encode(obs)
    assert np.argwhere(changes).tolist() == [[2, 0], [5, 1]]
    np.testing.assert_allclose(abs(changes.sum(0)), 0.04, rtol=0.3)  # a step


def test_the_risk_term_saves_lives_and_the_bonus_covers_ground(agent):
    whole = figures(agent)
    assert whole["episode_steps"] > 2 * figures(agent, risk_weight=0)["episode_steps"]
    assert whole["episodic_coverage"] > 1.3 * figures(agent, episodic_bonus=0)["episodic_coverage"]


def test_what_a_warm_up_cannot_do_is_refused():
    with pytest.raises(eddict.UsageError, match="must be 2; otherwise choose method eddict"):
        eddict.train("pong", method="scout", code_dim=4)
    with pytest.raises(eddict.UsageError, match="egocentric needs observations of bytes"):
        eddict.train("u_maze", method="scout", egocentric=True)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"warm_up": 100}, "warm_up is a setting of scout, not of eddict"),
        ({"method": "scout", "slowness": 1}, "of eddict and eddict_delta, not of scout"),
        ({"method": "scout", "centring": 1}, "of eddict and eddict_delta, not of scout"),
        ({"method": "scout", "warm_up": 0}, "warm_up must be at least 1"),
    ],
)
def test_scout_and_eddict_refuse_each_others_settings(given, words):
    with pytest.raises(eddict.UsageError, match=words):
        configure({"env": "pong", **given})


@pytest.mark.parametrize("shape", [(3,), (16, 16, 3), (64, 48, 1)])
def test_its_defaults_suit_vectors_and_images_of_any_size(shape):
    class Blank(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(0, 255, shape, np.uint8)
        action_space = gymnasium.spaces.Discrete(3)

        def reset(self, *, seed=None, options=None):
            return np.zeros(shape, np.uint8), {}

        def step(self, action):
            return np.zeros(shape, np.uint8), 0.0, False, False, {}

    config = configure({"env": Blank, "method": "scout"})
    assert config.policy.layout().record.shape == (1, config.actor.option_steps, 2)
    replayed = config.run.frames / config.actor.option_steps * config.update.replay_ratio
    assert config.method.warm_up < replayed / 10


def test_a_run_that_ends_in_its_warm_up_says_so_and_loses_nothing(tmp_path, capsys):
    settings, out = TINY | {"method": "scout", "warm_up": 100}, tmp_path / "parts"
    agent = eddict.train(**settings | {"frames": 400, "quiet": False}, out=out)
    assert "saved but not evaluated: scout is still in its warm-up" in capsys.readouterr().err
    summary = RunFolder(out).read_summary()
    assert summary["unready"] == agent.unready
    assert "episodic_coverage" not in summary
    assert "not evaluated: scout is still in its warm-up" in RunFolder(out).report.read_text(
        "utf-8"
    )
    obs = np.zeros(4)
    calls = [agent.explorer, agent.evaluate, lambda: agent.option([1, 0])]
    calls += [lambda: agent.encode(obs), lambda: agent.reacher(obs), lambda: eddict.video(out)]
    for call in [*calls, lambda: configure({"method": "task_eddict", "guide_agent": out})]:
        with pytest.raises(eddict.UsageError, match=r"still in its warm-up \(\d+ of 100 "):
            call()

    assert eddict.train(**settings, out=out).encode(obs).shape == (2,)
    assert "unready" not in RunFolder(out).read_summary()
    eddict.train(**settings, out=tmp_path / "whole")
    assert weights(out) == weights(tmp_path / "whole")


@pytest.mark.parametrize("start", [0.1, 2.0])
def test_a_later_life_finds_the_visits_of_the_first(start):
    counts = EpisodicCounts.empty(1, 1)
    assert counts.jump_to(jnp.array([[start]])) == start - counts.code, "the start is not a step"
    for x, uncontrollable in [
        (start, 0),
        (start, 0),
        (start + 0.2, 0),
        (start + 0.4, 1),
        (start, 0),
    ]:
        counts = counts.extend(jnp.array([[x]]), jnp.array([uncontrollable]))
    assert counts.visits_here == 3


@pytest.mark.parametrize(("uncontrollable", "is_back"), [(1.0, True), (0.0, False)])
def test_a_jump_leads_back_after_a_death_and_onward_in_mid_stride(uncontrollable, is_back):
    counts = EpisodicCounts.empty(1, 1)
    for x in np.arange(0, 1, 0.02):
        counts = counts.extend(jnp.array([[x]]), jnp.array([uncontrollable * (x > 0.9)]))
    counts = counts.extend(jnp.zeros((1, 1)), jnp.zeros(1))
    left, stay, right = counts.novelty(jnp.array([[[-0.04], [0.0], [0.04]]]))[0]
    assert (left > right) == is_back
    assert max(left, right) > stay
