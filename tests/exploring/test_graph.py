import numpy as np
import pytest
from trails import build, walk

import eddict
from eddict.envs.jax.key_door import ROOM, read_place
from eddict.exploring.graph import PATIENCE, Graph
from eddict.methods.eddict import Eddict
from eddict.store.folder import RunFolder

N = 32


def ends_of_trips(graph, can_move=True):
    """Where N agents that start at 0 are when their first trips end, and how long those take."""
    explorer, rng = Graph(Eddict(), N), np.random.default_rng(0)
    here, options = np.zeros((N, 2), np.float32), np.zeros(N, int)
    explorer.choose(rng, np.arange(N))
    while True:
        explorer.locate(graph, here, here[:, None])
        rows = np.flatnonzero(explorer.committed) if options.any() else np.arange(N)
        if not len(rows):
            return here, options
        here[rows] += can_move * explorer.choose(rng, rows)
        options[rows] += 1


WORN, RARE = walk((0, 0), (-2, 0)), walk((0, 0), (2, 0), (2, 3))


def test_it_travels_round_a_corner_to_where_training_has_seldom_been():
    graph = build(*[WORN, WORN[:, ::-1], RARE[:3]] * 30, RARE).graph
    ends, _ = ends_of_trips(graph)
    assert np.mean((abs(ends[:, 0] - 2) < 0.3) & (ends[:, 1] > 0.5)) > 0.8


def test_it_gives_up_a_trip_that_gets_nowhere():
    graph = build(*[RARE[:3]] * 30, RARE).graph
    assert ends_of_trips(graph, can_move=False)[1].max() == PATIENCE


@pytest.mark.slow
@pytest.mark.usefixtures("_no_report", "_optimised", "_brief_steering")
def test_it_opens_the_door_and_a_checkpoint_can_go_back_through_it(tmp_path):
    settings = {"seed": 11, "frames": "400k", "eval_every": 0, "out": tmp_path, "quiet": True}
    eddict.train("key_door", callback=lambda line: line["frames"] < 300_000, **settings)
    earlier = eddict.load(RunFolder(tmp_path).saved_checkpoints()[-1])
    agent = eddict.train("key_door", **settings)
    assert agent.summary["cumulative_rooms"] == 9
    assert sorted(agent.graph.context_entries) == [2, 3]  # the room and the key
    frontier = agent.evaluate(explore="frontier").figures()
    assert agent.summary["rooms"] > frontier["rooms"] + 1

    assert earlier.frames < agent.frames
    env, goal, arrivals = eddict.make_env("key_door"), np.array([0, 0, 0.5, 1, -1, -1]), 0
    for seed in range(5):
        policy, obs, is_over = earlier.reacher(goal), env.reset(seed=seed)[0], False
        while not is_over:
            obs, _, terminated, truncated, _ = env.step(policy(obs))
            has_arrived = np.linalg.norm(read_place(obs) - read_place(goal)) < ROOM / 6
            arrivals, is_over = arrivals + has_arrived, has_arrived or terminated or truncated
    assert arrivals >= 4
