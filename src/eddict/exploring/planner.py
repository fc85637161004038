"""Routes to a goal over a code graph, mended when a leg turns out to be blocked."""

import numpy as np

from eddict.exploring.graph import CodeGraph

LOOKAHEAD = 0.5  # how far along the route a waypoint may be; farther ones cut corners into walls
BACKWARDS = 10.0  # the cost of a move that was only ever made the other way, relative to its own
PATIENCE = 4  # waypoints without progress, before the route counts as blocked
PROGRESS = 0.1  # the least that counts, on the straight way
BLOCKED = 8.0  # what a failure adds to the cost of entering each node of the failed leg


class Planner:
    def __init__(self, graph: CodeGraph, goal: np.ndarray, tries_straight: bool = False) -> None:
        """On open ground the graph holds only a few of the ways, so straight on may be better."""
        self._tries_straight = tries_straight
        self._graph, self._goal = graph, goal
        self._goal_node = graph.nearest(goal)
        lengths = np.linalg.norm(np.diff(graph.nodes[graph.edges], axis=1)[:, 0], axis=1)
        costs = lengths * (1 + 1 / graph.counts)  # a rare move may have been luck
        self._edges = np.concatenate([graph.edges, graph.edges[:, ::-1]])
        self._costs = np.concatenate([costs, BACKWARDS * costs])
        # Where a move was made both ways, keep its own cost.
        keys = self._edges.astype(np.int64) @ [len(graph.nodes), 1]
        kept = np.unique(keys, return_index=True)[1]
        self._edges, self._costs = self._edges[kept], self._costs[kept]
        self._best, self._stalled = np.inf, 0  # the least cost to go so far, and how long ago
        self.reset()

    def reset(self) -> None:
        self._tolls = np.zeros(len(self._graph.nodes))
        self._is_straight = self._tries_straight
        self._plan()

    def waypoint(self, code: np.ndarray) -> np.ndarray:
        """The code to head for from `code`."""
        if self._is_straight:
            distance = float(np.linalg.norm(self._goal - code))
            self._stalled = (self._stalled + 1) * (distance > max(self._best - PROGRESS, LOOKAHEAD))
            self._best = self._best if self._stalled else distance
            if self._stalled < 2 * PATIENCE:  # a body needs time to turn
                return self._goal
            self._is_straight, self._best, self._stalled = False, np.inf, 0
        nodes, node = self._graph.nodes, self._graph.nearest(code)
        leg, length = [node], 0.0
        while (onward := self._next[leg[-1]]) >= 0 and length < LOOKAHEAD:
            length += float(np.linalg.norm(nodes[onward] - nodes[leg[-1]]))
            leg.append(onward)

        if self._to_go[node] < self._best or len(leg) == 1:
            self._best, self._stalled = self._to_go[node], 0
        elif (stalled := self._stalled + 1) < PATIENCE:
            self._stalled = stalled
        else:
            self._tolls[leg[1:]] += BLOCKED
            self._plan()
        return self._goal if onward < 0 else nodes[leg[-1]]

    def _plan(self) -> None:
        from scipy.sparse import coo_array, csgraph  # slow to import, and training never plans

        source, target = self._edges.T
        n = len(self._graph.nodes)
        # Searching the reversed graph from the goal gives every node its next step at once.
        reverse = coo_array((self._costs + self._tolls[target], (target, source)), shape=(n, n))
        self._to_go, self._next = csgraph.dijkstra(
            reverse, indices=self._goal_node, return_predecessors=True
        )
        self._best, self._stalled = np.inf, 0
