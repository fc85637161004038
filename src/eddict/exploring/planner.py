"""The way to one goal over a graph, mended when a leg turns out to be blocked."""

import numpy as np

from eddict.exploring.code_graph import CodeGraph
from eddict.exploring.routes import Router

LOOKAHEAD = 0.5  # how far along the route a waypoint may be
FAR_LOOKAHEAD = 2.0  # for an agent that was trained on far goals
LEEWAY = 0.6  # of the other agents' legs, so that they cut no corner across a pit
PATIENCE = 4  # waypoints without progress, before the route counts as blocked
PROGRESS = 0.1  # the least that counts, on the straight way
BLOCKED = 60.0  # what a failure adds to the cost of entering each node of the failed leg
WALL = 3.0  # radii without a node, beside one that has had `WALL_VISITS`
WALL_VISITS = 16


class Planner:
    def __init__(
        self, graph: CodeGraph, goal: np.ndarray, frames: np.ndarray | None, far_goals: bool = False
    ) -> None:
        """For the [d] code of a goal. Without its [stack, ...] frames, any context will do."""
        self._router, self._goal, self._far_goals = Router(graph), goal, far_goals
        distances = np.linalg.norm(graph.nodes - goal, axis=1)
        is_end = distances <= max(distances.min(), graph.radius)
        if frames is not None:
            is_end = np.arange(len(distances)) == self._router.locate(goal[None], frames[None])[1]
        self._end_costs = np.where(is_end, 0, np.inf)
        self._best, self._stalled = np.inf, 0  # the least cost to go so far, and how long ago
        self.reset()

    def reset(self) -> None:
        self._tolls = np.zeros(len(self._end_costs))
        self._is_straight: bool | None = None
        self._plan()

    def waypoint(self, code: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """The code to head for from a state with this [d] code and these [stack, ...] frames."""
        if self._is_straight is None:
            self._is_straight = self._far_goals and self._is_open(code, frames)
        if self._is_straight:
            distance = float(np.linalg.norm(self._goal - code))
            self._stalled = (self._stalled + 1) * (distance > max(self._best - PROGRESS, LOOKAHEAD))
            self._best = self._best if self._stalled else distance
            if self._stalled < 2 * PATIENCE:  # a body needs time to turn
                return self._goal
            self._is_straight, self._best, self._stalled = False, np.inf, 0
        routes, nodes = self._routes, self._router.locate(code[None], frames[None])[1]
        reach, leeway = (FAR_LOOKAHEAD, 1.0) if self._far_goals else (LOOKAHEAD, LEEWAY)
        (offset,), (leg,) = self._router.legs(routes, nodes, reach, leeway)

        if routes.costs[leg[0]] < self._best or leg[0] == leg[-1]:
            self._best, self._stalled = routes.costs[leg[0]], 0
        elif (stalled := self._stalled + 1) < PATIENCE * (1 + self._far_goals):
            self._stalled = stalled
        else:
            self._tolls[leg[1:]] += BLOCKED
            self._plan()
        graph = self._router.graph
        is_last = routes.edges[leg[-1]] < 0 and np.ptp(graph.context_of[leg]) == 0
        return self._goal if is_last else graph.nodes[leg[0]] + offset

    def _is_open(self, code: np.ndarray, frames: np.ndarray) -> bool:
        """Whether the straight way may be clear. On open ground the graph has few of the ways."""
        graph = self._router.graph
        line = np.linspace(code, self._goal, 256)
        distances, nodes = self._router.locate(line, frames[None].repeat(len(line), 0))
        is_walled = (distances > WALL * graph.radius) & (graph.visits[nodes] >= WALL_VISITS)
        return bool(not is_walled.any() and np.isfinite(self._end_costs[nodes[-1]]))

    def _plan(self) -> None:
        self._routes = self._router.routes(self._end_costs, self._tolls)
        self._best, self._stalled = np.inf, 0
