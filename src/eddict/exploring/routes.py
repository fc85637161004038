"""The cheapest routes over a graph, and the straight legs in which options follow them."""

from typing import Any, NamedTuple

import numpy as np

from eddict.exploring.code_graph import CodeGraph, NodeFinder, unit
from eddict.exploring.context import context_inputs

PRIOR = 0.1  # successes that an edge is credited with, beside one failure
RESPAWN = 150.0  # the length of a jump within a context, which is most often a death
HOPS = 24  # the most edges in a leg
SLACK = 1.2  # how far a leg may stray from its route, in radii
SHORTEST = 2.0  # a leg may be this many times its slack however its route bends


class Routes(NamedTuple):
    """From each of n nodes."""

    costs: np.ndarray  # [n]: to the route's end; infinite where there is no route
    ends: np.ndarray  # int [n]
    edges: np.ndarray  # int [n]: the first to take; -1 where there is none


class Router:
    """An edge costs its length, in radii, over the square of its chance of success."""

    def __init__(self, graph: CodeGraph) -> None:
        self.graph, self._find = graph, NodeFinder(graph.nodes, graph.context_of)
        spans, self._headings = graph.spans, unit(graph.headings)
        jumps = graph.crossings & (np.linalg.norm(spans, axis=1) > graph.jump + graph.radius)
        self._moves = np.where(jumps[:, None], graph.radius * self._headings, spans)
        lengths = np.maximum(np.linalg.norm(self._moves, axis=1) / graph.radius, 0.5)
        lengths[jumps & np.equal(*graph.context_of[graph.edges].T)] = RESPAWN
        chances = (graph.counts + PRIOR) / (graph.counts + PRIOR + graph.failures + 1)
        self._costs = lengths / chances**2

    def locate(self, codes: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[N] distances and nodes. A new context is taken for the one that is most like it."""
        values = context_inputs(frames)[:, None, self.graph.context_entries]
        return self._find(codes, np.sum(values != self.graph.contexts, axis=-1).argmin(1))

    def routes(self, end_costs: np.ndarray, tolls: np.ndarray | None = None) -> Routes:
        """To the cheapest node, given the [n] costs of ending at each and of entering it."""
        from scipy.sparse import coo_array, csgraph  # slow to import

        n, (source, target) = len(end_costs), self.graph.edges.T
        ends = np.flatnonzero(np.isfinite(end_costs))
        costs = self._costs if tolls is None else self._costs + tolls[target]
        # One search of the reversed graph, from a node n that leads to every end, serves all nodes.
        links = np.append(target, np.full_like(ends, n)), np.append(source, ends)
        end_costs = end_costs - end_costs[ends].min() + 1
        reverse = coo_array((np.append(costs, end_costs[ends]), links), shape=(n + 1, n + 1))
        totals, onward = (x[:n] for x in csgraph.dijkstra(reverse, True, n, True))
        edges = np.full(n, -1)
        taken = np.flatnonzero(onward[source] == target)
        edges[source[taken]] = taken
        last = np.where(edges < 0, np.arange(n), onward)
        for _ in range(n.bit_length()):
            last = last[last]
        return Routes(totals - np.nan_to_num(end_costs[last], posinf=0), last, edges)

    def legs(
        self, routes: Routes, nodes: np.ndarray, reach: float, leeway: Any = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """From [N] nodes, as far along their routes as these run straight and within `reach`.

        Each has its slack multiplied by the [N] `leeway`.
        Returns the [N, d] offsets from the nodes' codes, and the [N, HOPS + 1] nodes on the way,
        of which the last is repeated.
        """
        graph, path = self.graph, [nodes]
        if not len(graph.edges):
            return 0 * graph.nodes[nodes], np.repeat(nodes[:, None], HOPS + 1, axis=1)
        for _ in range(HOPS):
            edge = routes.edges[path[-1]]
            path.append(np.where(edge < 0, path[-1], graph.edges[edge, 1]))
        paths = np.column_stack(path)
        edges = routes.edges[paths[:, :-1]]
        goes_on = edges[..., None] >= 0
        points = np.cumsum(self._moves[edges] * goes_on, axis=1)
        # A crossing is made by pushing through it, even if the route then turns back.
        points += 2 * graph.radius * self._headings[edges] * goes_on

        squared = np.sum(points**2, axis=-1)
        products = points @ points.swapaxes(1, 2)  # [N, the leg's end, a point on the way]
        along = np.clip(products / (squared[..., None] + 1e-12), 0, 1)
        strays = np.tril(squared[:, None] - 2 * along * products + along**2 * squared[..., None])
        slack = SLACK * graph.radius * np.reshape(leeway, (-1, 1))
        is_short = np.pad(squared[:, :-1], ((0, 0), (1, 0))) < (SHORTEST * slack) ** 2
        fits = (is_short | (strays.max(-1) <= slack**2)) & (squared <= reach**2)
        hops = 1 + np.cumprod(fits[:, 1:] & goes_on[:, 1:, 0], axis=1).sum(1, keepdims=True)
        paths = np.take_along_axis(paths, np.minimum(np.arange(HOPS + 1), hops), axis=1)
        return points[np.arange(len(nodes)), hops[:, 0] - 1], paths
