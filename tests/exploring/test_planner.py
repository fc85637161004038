import itertools

import numpy as np

from eddict.exploring.graph import MAX_NODES, CodeGraph
from eddict.exploring.planner import Planner


def trails(*routes):
    """A graph of trails through corners, walked at 0.05 a step or less."""
    legs = [np.linspace(a, b, 81) for r in routes for a, b in itertools.pairwise(r)]
    return CodeGraph.of(np.array(legs))


START, GOAL = np.array([0.0, 0.0]), np.array([1.0, 0.0])
DETOUR = [START, (0, 2), (1, 2), GOAL]


def test_it_goes_the_way_that_was_travelled_and_then_holds_the_goal():
    planner, route = Planner(trails(DETOUR), GOAL), [START]
    for _ in range(20):
        route.append(planner.waypoint(route[-1]))
    assert np.max(route, axis=0)[1] > 1.8
    np.testing.assert_array_equal(route[-5:], [GOAL] * 5)


def test_a_one_way_drop_is_not_climbed():
    assert Planner(trails(DETOUR, [GOAL, START]), GOAL).waypoint(START)[1] > 0.3


def test_a_blocked_way_is_given_up_until_the_next_episode():
    planner = Planner(trails(DETOUR, [START, GOAL]), GOAL)
    headings = [planner.waypoint(START).argmax() for _ in range(6)]
    planner.reset()
    assert (headings[0], headings[-1], planner.waypoint(START).argmax()) == (0, 1, 0)


def test_a_goal_off_the_graph_is_headed_for_directly():
    planner = Planner(trails([START, (0, 1)], [(5, 5), (5, 6)]), np.array([5.0, 5.0]))
    assert planner.waypoint(START).tolist() == [5, 5]


def test_a_map_of_one_place_still_plans():
    assert Planner(CodeGraph.of(np.zeros((2, 3, 2))), GOAL).waypoint(START).tolist() == [1, 0]


def test_the_graph_stays_small_in_many_dimensions():
    codes = np.random.default_rng(0).normal(size=(1000, 21, 6))
    assert 1000 < len(CodeGraph.of(codes).nodes) <= MAX_NODES
