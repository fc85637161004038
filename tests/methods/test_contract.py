"""What every method must do. A new entry in `METHODS` is covered without a change here."""

import dataclasses
import functools
import re
from contextlib import closing
from pathlib import Path

import jax
import numpy as np
import pytest
from spied_atari import Scrambled

import eddict
from eddict import methods
from eddict.envs.spec import Simulator, Spaces
from eddict.learning.unroll import Unroll
from eddict.learning.update import initialise, objective, update
from eddict.settings import describe
from eddict.store.agent_files import write_agent
from eddict.training.configure import configure
from eddict.training.trainer import Trainer

TINY = {"envs": 2, "batch_size": 2, "width": 8, "workers": 1}
LEARNERS = [name for name in methods.METHODS if methods.find(name)[1].learns]


def same(a, b):
    return jax.tree.all(jax.tree.map(np.array_equal, a, b))


@functools.cache
def trained(method, scrambled=False):
    """The agent after a few whole games of Breakout."""
    brief = {"warm_up": 20} if "warm_up" in describe(methods.find(method)[1]) else {}
    game = {"env": "breakout", "obs": "ram", "hide_score": True}
    if method not in ("eddict", "rvic", "scout"):  # it is the learner's, and slow to compile
        game["risk_penalty"] = 0
    config = configure({**game, "method": method, **TINY, **brief})
    if scrambled:
        spied = Simulator(functools.partial(Scrambled, config.env.settings))
        config = dataclasses.replace(config, env=dataclasses.replace(config.env, simulator=spied))
    with closing(Trainer(config, capacity=64)) as trainer:
        for _ in range(25):
            trainer.round()
        return trainer.agent(with_graph=True)


@pytest.mark.parametrize("method", methods.METHODS)
def test_it_is_saved_whole_and_acts_the_same_once_loaded(method, tmp_path):
    agent = trained(method)
    write_agent(agent, tmp_path / "agent")
    loaded = eddict.load(tmp_path / "agent")
    assert loaded.policy == agent.policy
    assert same((loaded.weights, loaded.graph), (agent.weights, agent.graph))
    rams = np.random.default_rng(0).integers(256, size=(30, 128), dtype=np.uint8)
    assert [*map(loaded.explorer(seed=0), rams)] == [*map(agent.explorer(seed=0), rams)]


@pytest.mark.parametrize("method", LEARNERS)
def test_only_a_task_method_reads_the_reward_and_none_reads_lives_addresses_or_score(method):
    honest, scrambled = trained(method), trained(method, scrambled=True)
    assert honest.frames < 25 * 2 * 20 * 4, "games should have ended"
    assert not honest.unready, "it should have acted on what it learned"
    assert same(honest.weights, scrambled.weights) != honest.policy.network.method.reads_reward


def test_the_score_in_ram_does_not_reach_scouts_rewards_or_counts():
    """A network may see the score, so its features are held fixed. Nothing else may."""
    agent = eddict.load(Path(__file__).parents[2] / "pretrained/scout/montezuma_revenge")
    env, policy = eddict.make_env("montezuma_revenge", obs="ram"), agent.explorer(seed=0)
    rams, actions = [env.reset(seed=0)[0]], []
    for _ in range(20):
        actions.append(policy(rams[-1]))
        rams.append(env.step(actions[-1])[0])
    honest = np.array([rams])
    scored = honest.copy()
    scored[:, 5:, 19:22] = 0x01, 0x25, 0x50
    ones, no = np.ones((1, 20, 2), np.float32), np.zeros(1, bool)
    unroll = Unroll(honest, np.array([actions]), np.ones((1, 20), bool), ones, None, no, no)

    def learn(net, frames):
        return net.method.learn(net.heads, unroll._replace(frames=frames), net.embed(honest).method)

    apply = jax.jit(functools.partial(agent.policy.network.apply, method=learn, mutable="stats"))
    assert agent.policy.network.method.lifelong_bonus > 0
    assert same(apply(agent.weights, honest), apply(agent.weights, scored))


@pytest.mark.parametrize("method", LEARNERS)
def test_nothing_after_the_end_of_an_episode_is_learned_from(method):
    agent, rng = trained(method), np.random.default_rng(0)

    def noise():
        rows = jax.tree.map(lambda x: x.update(shape=(3, *x.shape[1:])), agent.policy.layout())
        return jax.tree.map(lambda x: rng.uniform(0, 3, x.shape).astype(x.dtype), rows)

    # Rows that end after 7 steps, padded as the actor pads them but for their rubbish.
    unroll, valid = noise(), np.tile(np.arange(20) < 7, (3, 1))
    unroll.frames[:, 8:] = unroll.frames[:, 7:8]
    unroll = unroll._replace(valid=valid, steered=np.zeros(3, bool))
    other = jax.tree.map(np.copy, unroll)
    for ours, rubbish in zip(
        *(jax.tree.leaves((u.actions, u.record, u.feedback)) for u in (other, noise())), strict=True
    ):
        ours[:, 7:] = rubbish[:, 7:]

    settings = configure({"method": method}).update
    apply = functools.partial(agent.policy.network.apply, method=objective, mutable="stats")
    score = jax.jit(lambda unroll: apply(agent.weights, settings, None, unroll))
    assert same(score(unroll), score(other))


@pytest.mark.parametrize("method", LEARNERS)
def test_nothing_is_remembered_from_the_last_episode(method):
    policy = trained(method).policy
    fresh = policy.network.method.memory(2)
    used = jax.tree.map(lambda x: x + 1, fresh)
    expected = jax.tree.map(lambda a, b: np.stack([a[0], b[1]]), fresh, used)
    assert same(policy.forget(used, np.array([True, False])), expected)


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize(
    "spaces", [Spaces((4,), "float32", 9), Spaces((84, 84, 1), "uint8", 6, stack=4)]
)
def test_its_update_is_well_formed_under_the_papers_preset(method, spaces):
    env = "pong" if spaces.is_image else "u_maze"
    config = configure({"env": env, "method": method, "preset": "paper", "precision": "bfloat16"})
    assert config.env.spaces == spaces
    network, unroll = config.policy.network, config.policy.layout()
    state = jax.eval_shape(
        functools.partial(initialise, network, config.update), jax.random.key(0), unroll
    )
    after, _ = jax.eval_shape(functools.partial(update, network, config.update), state, unroll)
    assert after == state


def test_nothing_outside_methods_asks_which_method_it_has():
    source = Path(eddict.__file__).parent
    names = "|".join(name for name in methods.METHODS if name not in ("eddict", "task"))
    asks = re.compile(rf"from eddict\.methods\.|[\"']({names})[\"']|method\w* (==|!=) [\"']")
    files = [path for path in source.rglob("*.py") if source / "methods" not in path.parents]
    files.remove(source / "reporting/published.py")  # the paper's table, by its methods' names
    files.remove(source / "store/migrations.py")  # what earlier versions called them
    assert not [path.name for path in files if asks.search(path.read_text(encoding="utf-8"))]
