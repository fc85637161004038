"""Exploration over the graph: travel to where training has seldom been, and explore there."""

import numpy as np

from eddict.exploring.code_graph import CodeGraph
from eddict.exploring.context import context_inputs
from eddict.exploring.frontier import LENGTH, Frontier
from eddict.exploring.grid import cell_groups, row_hashes
from eddict.exploring.routes import Router, Routes
from eddict.learning.method import Method

DRAWS = 16  # sets of routes that the environments share, each with noise of its own
REGION = 6.5  # in radii: the side of the cells over which visits are averaged
RARITY = 2.0  # a region's chance of being chosen goes as its visits to minus this power
RARER = 3.0  # within a context, a trip must lead to this many times fewer visits
DETOUR = 1000.0  # the cost of a route that divides that chance by e
PATIENCE = 4  # options without progress, after which a trip is given up
EXPLORING = 6  # options after a trip
LEEWAY = 0.75, 1.3  # of a leg, and its growth at each option without progress
MAX_REACH = 3.0
_NOISE = np.random.default_rng(0).gumbel(size=65_537)


class Graph(Frontier):
    """Between its trips it is `Frontier`, with counts of its own for each context."""

    needs_graph = True
    saved = (
        Frontier.saved
        | {
            name: f"_{name}"
            for name in ("draw", "wait", "offsets", "end", "best", "stalls", "context")
        }
        | {"committed": "committed"}
    )

    def __init__(self, method: Method, n: int) -> None:
        super().__init__(method, n)
        self.committed = np.zeros(n, bool)
        self._draw = np.zeros(n, np.int64)  # which routes it follows
        self._wait = np.ones(n, np.int64)  # options until it may set out
        self._offsets = np.zeros((n, method.offset_dim), np.float32)  # of the next leg
        self._end = np.full(n, -1)  # the id of the node that it travels to
        self._best, self._stalls = np.full(n, np.inf), np.zeros(n, np.int64)
        self._crossed = np.zeros(n, bool)
        self._router: Router | None = None

    def reset(self, restart: np.ndarray) -> None:
        super().reset(restart)
        self.committed[restart], self._wait[restart] = False, 1

    def choose(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        self.committed[rows] = (travels := self._wait[rows] == 0)
        offsets, explorers = self._offsets[rows], rows[~travels]
        offsets[~travels] = super().choose(rng, explorers)
        self._draw[explorers] = rng.integers(DRAWS, size=len(explorers))
        return offsets

    def observe(self, codes: np.ndarray, offsets: np.ndarray, attempted: np.ndarray) -> None:
        super().observe(codes, offsets, attempted & ~self._crossed)

    def locate(self, graph: CodeGraph, codes: np.ndarray, frames: np.ndarray) -> None:
        if not self._router or self._router.graph is not graph:
            self._router, self._visits_near = Router(graph), _visits_near(graph)
            self._routes: dict[int, Routes] = {}
        distances, nodes = self._router.locate(codes, frames)
        context = row_hashes(context_inputs(frames)[:, graph.context_entries])
        self._crossed, self._context = context != self._context, context
        self._wait = np.maximum(self._wait - 1, 0) * ~self._crossed  # it may have wandered back
        # It has no route from a place that is new, and no need of one.
        self._rest(np.flatnonzero((distances > 3 * graph.radius) & ~self.committed), 1)
        ready = self._wait == 0
        for draw in np.unique(self._draw[ready]).tolist():
            rows = np.flatnonzero(ready & (self._draw == draw))
            if draw not in self._routes:
                noise = _NOISE[(graph.ids + np.int64(1)) * (7919 * draw + 1) % len(_NOISE)]
                end_costs = DETOUR * (RARITY * np.log(self._visits_near) - noise)
                self._routes[draw] = self._router.routes(end_costs)
            self._follow(self._router, self._routes[draw], rows, nodes[rows], codes[rows])

    def _follow(
        self, router: Router, routes: Routes, rows: np.ndarray, nodes: np.ndarray, codes: np.ndarray
    ) -> None:
        """Sets the next leg of these environments, or ends their trips."""
        graph, reach = router.graph, min(LENGTH * self.method.longest_offset, MAX_REACH)
        ends, costs, is_idle = routes.ends[nodes], routes.costs[nodes], ~self.committed[rows]
        is_like_here = graph.context_of[ends] == graph.context_of[nodes]
        is_rarer = RARER * self._visits_near[ends] <= self._visits_near[nodes]
        is_like_here &= ~is_rarer | self._has_visited(graph.nodes[ends], rows)
        gains = is_idle | (graph.ids[ends] != self._end[rows]) | (costs < self._best[rows])
        self._stalls[rows] = (self._stalls[rows] + 1) * ~gains
        self._end[rows], self._best[rows[gains]] = graph.ids[ends], costs[gains]
        leeway = LEEWAY[0] * LEEWAY[1] ** self._stalls[rows]
        offsets, paths = router.legs(routes, nodes, reach, leeway)
        self._offsets[rows] = graph.nodes[nodes] + offsets - self.method.goal(codes, 0 * codes)
        has_arrived = routes.edges[paths[:, 2]] < 0
        has_arrived &= np.ptp(graph.context_of[paths], axis=1) == 0
        self._rest(rows[has_arrived | is_idle & is_like_here], EXPLORING)
        self._rest(rows[self._stalls[rows] >= PATIENCE], 1)  # here, more would only cost lives

    def _rest(self, rows: np.ndarray, options: int) -> None:
        self.committed[rows], self._wait[rows] = False, np.maximum(self._wait[rows], options)


def _visits_near(graph: CodeGraph) -> np.ndarray:
    """[n]: 1 + the mean visits in each node's region, since a lone rare node is no frontier.

    A known room with a new item is less new than a new room. So this is a geometric mean with the
    region's visits in all contexts of that room, which is the entry with the most values.
    """
    side = REGION * graph.radius
    firsts, region = cell_groups(graph.nodes, side, graph.context_of)
    visits = np.bincount(region, graph.visits) / np.bincount(region)
    columns = (np.unique(values, return_inverse=True)[1] for values in graph.contexts.T)
    room = max(columns, key=np.max, default=np.zeros(1, int))[graph.context_of[firsts]]
    shared = cell_groups(graph.nodes[firsts], side, room)[1]
    return np.asarray(np.sqrt((1 + visits) * (1 + np.bincount(shared, visits)[shared]))[region])
