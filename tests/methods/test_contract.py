"""What every method must do. A new entry in `METHODS` is covered without a change here."""

import dataclasses
import functools
from contextlib import closing

import jax
import numpy as np
import pytest
from spied_atari import Scrambled

import eddict
from eddict import methods
from eddict.envs.spec import Simulator
from eddict.runs.agent_files import save_agent
from eddict.runs.config import configure
from eddict.runs.trainer import Trainer

TINY = {"envs": 2, "batch_size": 2, "width": 8, "workers": 1}


def same(a, b):
    return jax.tree.all(jax.tree.map(np.array_equal, a, b))


def trained(config, rounds):
    with closing(Trainer(config, capacity=64)) as trainer:
        for _ in range(rounds):
            trainer.round()
        return trainer


@pytest.mark.parametrize("method", methods.METHODS)
def test_it_trains_under_the_papers_preset_and_reloads(method, tmp_path):
    config = configure({"env": "four_rooms", "method": method, "preset": "paper", **TINY})
    trainer = trained(config, rounds=3)
    agent = trainer.agent(with_graph=True)
    save_agent(agent, tmp_path / "agent")
    loaded = eddict.load(tmp_path / "agent")
    assert trainer.updates == (8 if config.method.learns else 0)
    assert loaded.policy == agent.policy
    assert same((loaded.weights, loaded.graph), (agent.weights, agent.graph))
    assert loaded.explorer(seed=0)(np.zeros(4)) in range(9)


@pytest.mark.parametrize("method", [m for m in methods.METHODS if methods.find(m).learns])
def test_a_reward_free_method_never_reads_the_reward_the_lives_or_the_addresses(method):
    honest = configure({"env": "breakout", "obs": "ram", "method": method, **TINY})
    spied = Simulator(functools.partial(Scrambled, honest.env.settings))
    scrambled = dataclasses.replace(honest, env=dataclasses.replace(honest.env, source=spied))
    first, second = trained(honest, rounds=15), trained(scrambled, rounds=15)
    assert first.frames < 15 * 2 * 20 * 4, "games should have ended"
    assert same(first.weights, second.weights) != honest.method.reads_reward
