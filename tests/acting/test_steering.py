import dataclasses
import functools
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from policies import policy_for
from toys import Line, SavedLine

import eddict
from eddict.acting import steering
from eddict.acting.steering import Game, Walk, measure_steering, pursue, share_closed
from eddict.envs.catalog import specify
from eddict.envs.spec import EnvSettings, EnvSpec, GoalRules, Simulator, Spaces
from eddict.methods.random import Random
from eddict.store.folder import RunFolder

K = 20
STAY, RIGHT, LEFT = range(3)
RULES = GoalRules(min_distance=8, rest_action=STAY, death_steps=30)


class Road(gymnasium.Env):
    """An action moves x by 0, 1 or -1. Past x = 10 may lie another `room`, `ice` or a `pit`.

    Ice carries a resting player 2 a step. A pit takes a life 30 steps after the fall.
    """

    def __init__(self, beyond, truth):
        self.beyond = beyond

    def reset(self, *, seed=None, options=None):
        self.state = {"x": 0, "lives": 10**6, "dying": 0}
        return self.observe()

    def step(self, action):
        state = self.state
        if state["dying"]:
            state["dying"] -= 1
            if not state["dying"]:
                state.update(x=0, lives=state["lives"] - 1)
        elif self.is_on("ice") and action == STAY:
            state["x"] += 2
        else:
            state["x"] = min(max(state["x"] + (0, 1, -1)[action], -30), 16)
            state["dying"] = 30 * self.is_on("pit")
        frame, info = self.observe()
        return frame, 0.0, False, False, info

    def is_on(self, ground):
        return self.beyond == ground and self.state["x"] > 10

    def observe(self):
        x = np.array([self.state["x"]], np.float32)
        return x, {"position": x, "cells": [self.is_on("room") << 16], "lives": self.state["lives"]}

    def save_state(self):
        return self.state  # not a copy, as a user's may not be

    def load_state(self, state):
        self.state = state


class Scripted:
    """A policy whose code is x, and which moves by the sign of `gain` times the gap to its goal."""

    steps = K
    network = SimpleNamespace(method=SimpleNamespace(offset_dim=1, memory=lambda n: None))

    def __init__(self, gain):
        self.gain = gain

    def encode(self, weights, frames):
        return frames[:, -1:]

    def decide(self, weights, goal, frames, given):
        goal = frames[:, -1] + given.skill if given.begins else goal
        return np.sign(self.gain * (goal - frames[:, -1]))[:, 0].astype(int) % 3, None, goal


def road(beyond=None, rules=RULES, stack=1):
    simulator = Simulator(functools.partial(Road, beyond), 1, can_save=True, goals=rules)
    spaces = Spaces((1,), "float32", 3, stack)
    return EnvSpec(EnvSettings("road"), "atari", spaces, None, simulator, None, "", has_rooms=True)


def measure(spec, policy, seed=0):
    return measure_steering(spec, policy, {}, np.random.SeedSequence(seed))


def walk(spec):
    game = Game(spec, spec.simulator.make(truth=True), seed=0)
    return game, Walk(game, spec, K, np.random.default_rng(0)).trials()


def journeys(spec):
    """The x of each start, and of each goal."""
    return np.array([(t.start.position[0], t.goal.position[0]) for t in walk(spec)[1]]).T


@pytest.mark.parametrize("stack", [1, 4])
def test_reaching_every_goal_scores_one_and_standing_still_zero(stack):
    assert measure(road(stack=stack), Scripted(1)) == 1
    assert measure(road(stack=stack), Scripted(0)) == 0


def test_distances_are_summed_and_each_miss_is_capped_at_twice_its_start():
    at_start, left = np.array([10, 30, 8, 12]), np.array([0, 15, 100, np.inf])
    assert share_closed(at_start, left) == pytest.approx(1 - (0 + 15 + 16 + 24) / 60)


def test_an_option_that_ends_in_another_room_is_a_whole_miss():
    game, trials = walk(road("room"))
    trial = next(t for t in trials if t.goal.position[0] < t.start.position[0] > 0)
    (end,) = pursue(game, Scripted(-1), {}, [trial])
    assert (end.room, end.distance(trial.goal)) == (1, np.inf)
    assert -1 <= measure(road("room"), Scripted(-1)) < -0.5


def test_goals_lie_from_the_least_distance_to_one_option_away():
    starts, goals = journeys(road())
    assert len(goals) == steering.TRIALS
    assert (abs(goals - starts).min(), abs(goals - starts).max()) == (8, K)
    assert ((goals > 10) & (starts <= 10)).any()  # as in none of the three tests below


def test_goals_in_another_room_are_left_out():
    starts, goals = journeys(road("room"))
    assert ((goals > 10) == (starts > 10)).all()


def test_goals_that_are_still_moving_are_left_out():
    assert journeys(road("ice"))[1].max() <= 10
    assert journeys(road("ice", RULES._replace(rest_action=None)))[1].max() > 10


def test_goals_that_a_lost_life_follows_are_left_out_though_the_counter_is_late():
    assert journeys(road("pit"))[1].max() <= 10
    assert journeys(road("pit", RULES._replace(death_steps=0)))[1].max() > 10


def test_the_seed_alone_decides_the_goals():
    figures = [measure(road(), Scripted(-1), seed) for seed in (0, 0, 1)]
    assert figures[0] == figures[1] != figures[2]


def test_too_few_goals_give_no_figure_after_a_bounded_search(monkeypatch):
    actions, step = [], Road.step
    monkeypatch.setattr(Road, "step", lambda env, a: actions.append(a) or step(env, a))
    assert measure(road(rules=RULES._replace(min_distance=K + 1)), Scripted(1)) is None
    assert len(actions) == steering.MAX_ATTEMPTS * K


def test_half_the_goals_will_do_once_the_usual_attempts_are_spent(monkeypatch):
    monkeypatch.setattr(steering, "USUAL_ATTEMPTS", 10)
    assert len(walk(road())[1]) == steering.TRIALS / 2


def test_it_needs_offsets_a_position_and_a_saved_state():
    assert measure(road(), policy_for(road(), Random())) is None
    for settings in [{"env": Line, "position": "x"}, {"env": SavedLine}, {"env": "u_maze"}]:
        assert measure(specify(settings), Scripted(1)) is None


def test_a_users_goals_are_a_cell_away_and_fit_in_short_episodes():
    spec = specify({"env": SavedLine, "position": "x", "cell_size": 6, "episode_steps": 30})
    starts, goals = journeys(spec)
    assert len(goals) >= steering.MIN_TRIALS
    assert abs(goals - starts).min() == 6
    assert len(set(starts)) > 5


@pytest.mark.parametrize("obs", ["ram", "pixels"])
def test_a_start_shows_what_users_see_and_its_saved_state_plays_on_alike(obs):
    spec = specify({"env": "seaquest", "obs": obs})
    game, theirs = Game(spec, spec.simulator.make(truth=True), seed=3), spec.make_env()
    theirs.reset(seed=3)
    for _ in range(40):
        game.step(5)
        theirs.step(5)
    state, start = game.save(), game.now
    for _ in range(10):
        game.step(4)
    game.load(state, start)
    for _ in range(3):
        game.step(3)
        np.testing.assert_array_equal(game.now.frames.ravel(), theirs.step(3)[0].ravel())
    assert game.now.lives == 4


def test_the_batch_ends_where_an_agents_own_options_do(monkeypatch):
    monkeypatch.setattr(steering, "TRIALS", 5)
    agent = eddict.load(Path(__file__).parents[2] / "pretrained/scout/seaquest")
    game, trials = walk(agent.specify())
    ends = pursue(game, agent.policy, agent.weights, trials)
    assert len(ends) == 5
    for (state, start, goal), end in zip(trials, ends, strict=True):
        option = agent.option(agent.encode(goal.frames[0]) - agent.encode(start.frames[0]))
        game.load(state, start)
        while not option.done:
            game.step(option(game.now.frames[0]))
        np.testing.assert_array_equal(game.now.position, end.position)


def test_only_the_final_evaluation_has_it_and_no_other_figure_depends_on_it(tmp_path, monkeypatch):
    line = {"env": "toys:SavedLine", "position": "x"}
    tiny = {"frames": 400, "envs": 2, "width": 8, "batch_size": 2, "eval_episodes": 1}
    agent = eddict.train(**line, **tiny, eval_every=100, out=tmp_path, quiet=True)
    folder = RunFolder(tmp_path)
    *periodic, final = (line for line in folder.read_metrics() if "episodes" in line)
    assert {line["steering"] for line in periodic} == {None}
    result = agent.evaluate(1, **line)
    assert -1 <= final["steering"] == folder.read_summary()["steering"] == result.steering <= 1
    assert "Steering" in folder.report.read_text(encoding="utf-8")

    monkeypatch.setattr("eddict.agent.measure_steering", lambda *_: None)
    without = agent.evaluate(1, **line).figures()
    assert without == dataclasses.replace(result, steering=None).figures()
