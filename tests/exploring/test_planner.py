import numpy as np
import pytest
from trails import build, frames, in_rooms, walk

from eddict.exploring.planner import Planner

START, GOAL = np.array([0.0, 0.0]), np.array([1.0, 0.0])
DETOUR = walk(START, (0, 2), (1, 2), GOAL)


def planner_of(builder, goal=GOAL, **settings):
    return Planner(builder.graph, np.array(goal[:2]), frames(*goal), **settings)


def waypoint(planner, state=START):
    return planner.waypoint(np.array(state[:2]), frames(*state))


def test_it_goes_the_way_that_was_travelled_and_then_holds_the_goal():
    planner, route = planner_of(build(DETOUR)), [START]
    for _ in range(20):
        route.append(waypoint(planner, route[-1]))
    assert np.max(route, axis=0)[1] > 1.8
    np.testing.assert_array_equal(route[-5:], [GOAL] * 5)


def test_a_one_way_drop_is_not_climbed():
    assert waypoint(planner_of(build(DETOUR, walk(GOAL, START))))[1] > 0.3


def test_an_edge_that_options_fail_on_is_avoided():
    builder = build(DETOUR, walk(START, GOAL))
    assert waypoint(planner_of(builder))[0] > 0.3
    build(np.zeros((20, 21, 2)), builder=builder, goals=[GOAL] * 20)
    assert waypoint(planner_of(builder))[1] > 0.3


def test_a_blocked_way_is_given_up_until_the_next_episode():
    planner = planner_of(build(DETOUR, walk(START, GOAL)))
    headings = [waypoint(planner).argmax() for _ in range(6)]
    planner.reset()
    assert (headings[0], headings[-1], waypoint(planner).argmax()) == (0, 1, 0)


def test_a_goal_off_the_graph_is_headed_for_directly():
    builder = build(walk(START, (0, 1)), walk((5, 5), (5, 6)))
    assert waypoint(planner_of(builder, (5, 5))).tolist() == [5, 5]


def test_a_map_of_one_place_still_plans():
    assert waypoint(planner_of(build(np.zeros((2, 21, 2))))).tolist() == [1, 0]


def test_a_goal_in_another_room_is_reached_through_the_doors():
    paths = walk((0.1, 0), (5.9, 0), (0.1, 0))
    goals = in_rooms(paths)[:, 0, :2] + paths[:, -1] - paths[:, 0]
    planner, x = planner_of(build(in_rooms(paths), goals=goals), (0.5, 0, 2)), 1.0
    for _ in range(12):
        state = in_rooms(np.array([x, 0]))
        x += waypoint(planner, state)[0] - state[0]
    assert x == pytest.approx(4.5)


@pytest.mark.parametrize(("walks", "goes_straight"), [(1, True), (20, False)])
def test_a_body_goes_straight_unless_a_gap_beside_a_worn_path_shows_a_wall(walks, goes_straight):
    planner = planner_of(build(*[DETOUR] * walks), far_goals=True)
    assert (waypoint(planner).tolist() == [1, 0]) == goes_straight
