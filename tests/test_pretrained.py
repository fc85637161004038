import json
import math
import shutil
import statistics
from pathlib import Path

import numpy as np
import pytest

import eddict

ROOT = Path(__file__).parents[1]
FOLDERS = {"eddict": "pretrained", "scout": "pretrained/scout"}
RUNS = [
    run
    for name in ("atari", "scout_atari")
    for run in map(json.loads, (ROOT / f"results/{name}.jsonl").read_text().splitlines())
]


@pytest.mark.parametrize("method", FOLDERS)
@pytest.mark.parametrize("game", sorted({run["env"] for run in RUNS}))
def test_each_game_has_its_median_seed(game, method):
    agent = eddict.load(ROOT / FOLDERS[method] / game)
    ours = {r["episodic_coverage"]: r for r in RUNS if (r["env"], r["method"]) == (game, method)}
    median = ours[statistics.median_low(ours)]
    assert (agent.method, agent.env.env) == (method, game)
    assert (agent.seed, agent.frames) == (median["seed"], median["train_frames"])


def test_they_are_found_by_name_anywhere_unless_a_folder_has_it(maze_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert eddict.load("pretrained/scout/hero").env.env == "hero"
    with pytest.raises(eddict.UsageError, match="the nearest is 'pretrained/hero'"):
        eddict.load("pretrained/heroo")
    shutil.copytree(maze_run / "agent", "pretrained/hero")
    assert eddict.load("pretrained/hero").env.env == "u_maze"
    assert sum(file.stat().st_size for file in (ROOT / "pretrained").rglob("*.*")) < 15e6


def test_a_shipped_scout_still_explores():
    figures = eddict.load(ROOT / "pretrained/scout/ms_pacman").evaluate(4, seed=7).figures()
    assert figures["episodic_coverage"] > 440  # 1.2 times held random actions
    assert min(figures["position_r2"]) > 0.99


def test_a_shipped_eddict_still_steers():
    figures = eddict.load(ROOT / "pretrained/seaquest").evaluate(1, seed=7).figures()
    assert figures["steering"] > 0.7
    assert min(figures["position_r2"]) > 0.95


@pytest.mark.parametrize(("body", "metres"), [("ant", 25), ("half_cheetah", 20)])
def test_a_shipped_body_still_goes_far(body, metres):
    pytest.importorskip("mujoco")
    agent, env, ends = eddict.load(ROOT / "pretrained" / body), eddict.make_env(body), []
    for seed, skill in enumerate(agent.sample_skills(5, seed=0)):
        policy, obs = agent.skill(skill), env.reset(seed=seed)[0]
        for _ in range(200):
            obs, *_, info = env.step(policy(obs))
        ends.append(math.hypot(*info["position"]))
    assert statistics.median(ends) > metres


def test_the_shipped_ant_has_a_graph_of_its_whole_maze():
    """Its corridors span about 24 m each way."""
    agent, corner = eddict.load(ROOT / "pretrained/far/antmaze_medium"), np.zeros(29)
    metre = np.linalg.norm(agent.encode(np.eye(29)[:2]) - agent.encode(corner), axis=1)
    assert np.ptp(agent.graph.nodes, axis=0).min() > 20 * metre.min()


def test_the_shipped_explorer_leaves_montezumas_first_room():
    agent = eddict.load(ROOT / "pretrained/far/montezuma_revenge")
    env = eddict.make_env("montezuma_revenge", obs="ram", hide_score=True, sticky_actions=0.25)
    policy, obs, rooms = agent.explorer(0), env.reset(seed=0)[0], set()
    for _ in range(8000):
        obs, _, is_over, *_ = env.step(policy(obs))
        rooms.add(int(obs[3]))
        if len(rooms) == 3:
            break
        if is_over:
            policy.reset()
            obs = env.reset()[0]
    assert len(rooms) == 3
