"""The graph as it grows, from one batch of unrolls to the next.

Each node is a state that the agent was really in. Its observation is kept, so that it can be
encoded again when the predictor or the context has changed.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from eddict.envs.spec import Spaces
from eddict.exploring.code_graph import MAX_NODES, CodeGraph, NodeFinder, unit
from eddict.exploring.context import ContextLearner, context_inputs, settled
from eddict.exploring.grid import cell_groups, row_groups
from eddict.stateful import State, Stateful

MAX_BYTES = 2**26  # of the nodes' observations
MAX_CONTEXTS = 512
MAX_DEGREE = 16  # edges a node, on average
GROWTH = 1.2  # of the radius, each time that there are too many nodes
# A node's radius is less than a wall is thick, so that the wall's two sides get different nodes.
RADIUS_STEPS = 2.7  # in usual steps of the code
RADII = (0.04, 0.12)  # its limits, while there is room for nodes
JUMP_STEPS, JUMP_RADII = 4.0, 3.0  # a step that is longer than both is a jump
ALIGNED = 0.7  # the cosine within which an option heads along an edge
LINGERING = 6  # steps at a node, after which not leaving it is a failure
MISHAP_STEPS, MISHAP_WEIGHT = 6, 5.0
MEMORY = 64.0  # the tries that an edge remembers, since the policy improves

Encode = Callable[[np.ndarray], np.ndarray]  # [n, stack, ...] observations -> [n, d] codes


class _Edges(NamedTuple):
    """The fields of `CodeGraph` by these names."""

    edges: np.ndarray
    counts: np.ndarray
    failures: np.ndarray
    headings: np.ndarray


class GraphBuilder(Stateful):
    saved = {"context": "_context", "made": "_made"}

    def __init__(self, spaces: Spaces, dim: int) -> None:
        self._observations = np.zeros((0, spaces.stack, *spaces.frame_shape), spaces.dtype)
        size = self._observations.itemsize * spaces.stack * spaces.frame_size
        self._max_nodes = max(min(MAX_NODES, MAX_BYTES // size), 2)
        self._context = ContextLearner(context_inputs(self._observations).shape[1], dim)
        self._made = 0  # nodes, of which some have since been merged
        floats, ints = np.zeros(0, np.float32), np.zeros(0, np.int32)
        points, radius = floats.reshape(0, dim), np.array(RADII[1], np.float32)
        nodes = points, ints, ints, ints, floats.reshape(0, 0), ints, radius, radius
        self.graph = CodeGraph(*nodes, ints.reshape(0, 2), floats, floats, points)

    def add(
        self,
        encode: Encode,
        observations: np.ndarray,
        valid: np.ndarray,
        goal: Callable[[np.ndarray], np.ndarray],
        episodes: int = 1,
    ) -> None:
        """Takes in B options, and leaves the graph in the codes that `encode` gives.

        Args:
            observations: [B, T + 1, stack, ...].
            valid: [B, T].
            goal: gives the options' [B, d] goals from their [B, T + 1, d] codes.
            episodes: how many begin among them.
        """
        rows, length, *shape = observations.shape
        codes = encode(observations.reshape(-1, *shape)).reshape(rows, length, -1)
        inputs, moves = context_inputs(observations, 2), np.diff(codes, axis=1)
        steps = np.linalg.norm(moves, axis=-1)
        self._set_scale(steps[valid])
        jumped = steps > self.graph.jump
        self._context.observe(inputs, codes, valid, jumped, episodes)
        self.refresh(encode, inputs.reshape(-1, inputs.shape[-1]))

        values = inputs[..., self.graph.context_entries]
        held = np.c_[:rows], settled(values, jumped)
        paths = self._place(codes[held], values[held], observations[held])
        # A jump takes the goal with it.
        walked = moves * ~jumped[..., None]
        ways = (goal(codes) - codes[:, 0])[:, None] - (walked.cumsum(1) - walked)
        self._travel(paths, ways, valid, jumped)
        self._fit()

    def refresh(self, encode: Encode, coming: np.ndarray | None = None) -> None:
        """Moves the nodes to the codes that `encode` gives, and to the newest contexts.

        Those leave room for the contexts of the `coming` [n, inputs] states.
        """
        entries, inputs = self._context.entries(), context_inputs(self._observations)
        states = inputs if coming is None else np.vstack([inputs, coming])
        while len(row_groups(states[:, entries])[0]) > MAX_CONTEXTS:
            entries = entries[: len(entries) * 3 // 4]
        entries = np.sort(entries)
        groups = row_groups(inputs[:, entries])
        graph = self.graph._replace(
            nodes=encode(self._observations),
            context_of=groups[1],
            contexts=inputs[groups[0]][:, entries],
            context_entries=entries,
        )
        # What passed for a walk under an earlier map or context may be none.
        is_near = np.linalg.norm(graph.spans, axis=1) < graph.jump + 2 * graph.radius
        is_walk = is_near & np.equal(*graph.context_of[graph.edges].T)
        self.graph, was_crossing = graph, graph.crossings
        edges = _Edges(
            graph.edges, graph.counts, graph.failures, graph.headings * ~is_walk[:, None]
        )
        self._set_edges(_Edges._make(column[is_walk | was_crossing] for column in edges))
        self._merge(graph.radius / 2)

    def state(self) -> State:
        return super().state() | {"graph": self.graph._asdict(), "observations": self._observations}

    def restore(self, state: State) -> Self:
        self.graph, self._observations = CodeGraph(**state["graph"]), state["observations"]
        return super().restore(state)

    def _place(self, codes: np.ndarray, values: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """The [B, T + 1] nodes of some states. Those that are far from every node make new ones."""
        graph, shape, known = self.graph, codes.shape[:2], len(self.graph.contexts)
        codes, values = (x.reshape(math.prod(shape), x.shape[-1]) for x in (codes, values))
        contexts = np.vstack([graph.contexts, values])
        firsts, context_of = row_groups(contexts)
        old, context_of = context_of[:known][graph.context_of], context_of[known:]
        distances, paths = NodeFinder(graph.nodes, old)(codes, context_of)
        far = np.flatnonzero(distances > graph.radius)
        new = far[cell_groups(codes[far], graph.radius, context_of[far])[0]]
        if len(new):
            nearest = NodeFinder(codes[new], context_of[new])(codes[far], context_of[far])[1]
            paths[far] = len(graph.nodes) + nearest
        ids = np.arange(self._made, self._made + len(new)).astype(np.int32)
        self._made += len(new)
        self._observations = np.vstack([self._observations, observations[np.divmod(new, shape[1])]])
        self.graph = graph._replace(
            nodes=np.vstack([graph.nodes, codes[new]]),
            ids=np.append(graph.ids, ids),
            visits=np.append(graph.visits, 0 * ids),
            context_of=np.append(old, context_of[new]),
            contexts=contexts[firsts],
        )
        return paths.reshape(shape)

    def _travel(
        self, paths: np.ndarray, ways: np.ndarray, valid: np.ndarray, jumped: np.ndarray
    ) -> None:
        """Counts the visits and moves of [B, T + 1] paths, which had [B, T, d] ways left to go."""
        graph = self.graph
        leaves = valid & (paths[:, 1:] != paths[:, :-1])
        pairs = np.column_stack([paths[:, :-1][leaves], paths[:, 1:][leaves]])
        crosses = jumped[leaves] | np.not_equal(*graph.context_of[pairs].T)
        back = pairs[~crosses, ::-1]  # a walk can usually be made the other way too
        counts = np.repeat([1.0, 0.0], [len(pairs), len(back)])
        headings = np.pad(unit(ways[leaves]) * crosses[:, None], ((0, len(back)), (0, 0)))
        seen = _Edges(np.vstack([pairs, back]), counts, 0 * counts, headings)
        known = (getattr(graph, name) for name in _Edges._fields)
        self._set_edges(_Edges._make(map(np.concatenate, zip(known, seen, strict=True))))

        # A try ends when the agent leaves its node, or has lingered there to the option's end.
        last = valid & ~np.pad(valid[:, 1:], ((0, 0), (0, 1)))
        left = leaves.cumsum(1)
        lingered = left[:, -1:] == np.pad(left, ((0, 0), (LINGERING, 0)))
        ends = leaves | last & (lingered[:, : valid.shape[1]] | ~valid[:, -1:])
        # Whatever was tried just before a respawn, or an early end, has failed badly.
        respawns = jumped & (np.diff(graph.context_of[paths]) == 0)
        mishaps = np.pad((respawns | last & ~valid[:, -1:]).cumsum(1), ((0, 0), (1, 0)))
        soon = np.minimum(np.arange(valid.shape[1]) + MISHAP_STEPS, valid.shape[1])
        is_bad = (mishaps[:, soon] > mishaps[:, :-1])[ends]
        here, there = paths[:, :-1][ends], np.where(is_bad, -1, paths[:, 1:][ends])
        visited = np.append(paths[:, 0], pairs[:, 1])
        self.graph = self.graph._replace(
            visits=graph.visits + np.bincount(visited, minlength=len(graph.nodes)).astype(np.int32),
            failures=self.graph.failures + self._count_failures(here, there, ways[ends]),
        )

    def _count_failures(self, here: np.ndarray, there: np.ndarray, ways: np.ndarray) -> np.ndarray:
        """[m]: the tries that headed along each edge from its first node, but went elsewhere.

        A try that ended in a mishap has -1 `there`.
        """
        graph = self.graph
        starts = np.searchsorted(graph.edges[:, 0], np.arange(len(graph.nodes) + 1))
        degrees = np.diff(starts)[here]
        attempt = np.repeat(np.arange(len(here)), degrees)
        edge = np.arange(len(attempt)) + (starts[here] - degrees.cumsum() + degrees)[attempt]
        directions = unit(np.where(graph.crossings[:, None], graph.headings, graph.spans))
        ways = unit(ways) * (np.linalg.norm(ways, axis=1, keepdims=True) > graph.radius)
        is_along = np.einsum("ed,ed->e", directions[edge], ways[attempt]) > ALIGNED
        failed = is_along & (graph.edges[edge, 1] != there[attempt])
        weights = failed * np.where(there < 0, MISHAP_WEIGHT, 1)[attempt]
        return np.bincount(edge, weights, len(graph.edges)).astype(np.float32)

    def _set_scale(self, steps: np.ndarray) -> None:
        """By the lengths of the code's steps. Grown nodes shrink only once they are few."""
        moving = np.minimum(steps, np.quantile(steps, 0.9)).mean() / 2  # which no jump raises
        usual = float(np.median(steps[steps >= moving]))
        radius = float(np.clip(RADIUS_STEPS * usual, *RADII))
        jump = max(JUMP_STEPS * usual, JUMP_RADII * radius)
        self.graph = self.graph._replace(jump=np.array(jump, np.float32))
        is_roomy = len(self.graph.nodes) < self._max_nodes / 4
        self._set_radius(max(radius, self.graph.radius / GROWTH**is_roomy))

    def _fit(self) -> None:
        """Nodes grow when there are too many."""
        while len(self.graph.nodes) > max(self._max_nodes, len(self.graph.contexts)):
            self._set_radius(self.graph.radius * GROWTH)
            self._merge(self.graph.radius)

    def _set_radius(self, radius: float | np.ndarray) -> None:
        self.graph = self.graph._replace(radius=np.array(radius, np.float32))

    def _merge(self, side: np.ndarray) -> None:
        """Of the nodes in each cell with this side, one stands for all."""
        graph = self.graph
        kept, node_of = cell_groups(
            graph.nodes - graph.nodes.min(0, initial=0), side, graph.context_of
        )
        if len(kept) == len(graph.nodes):
            return
        self._observations = self._observations[kept]
        self.graph = graph._replace(
            nodes=graph.nodes[kept],
            ids=graph.ids[kept],
            visits=np.bincount(node_of, graph.visits).astype(np.int32),
            context_of=graph.context_of[kept],
        )
        self._set_edges(_Edges(node_of[graph.edges], graph.counts, graph.failures, graph.headings))

    def _set_edges(self, given: _Edges) -> None:
        """Adds up those that join the same nodes, and sorts them by their first node."""
        n = len(self.graph.nodes)
        keys, index = np.unique(given.edges.astype(np.int64) @ [n, 1], return_inverse=True)
        columns = given.counts, given.failures, *given.headings.T
        sums = np.column_stack([np.bincount(index, x, len(keys)) for x in columns])
        sums = sums * MEMORY / np.maximum(sums[:, :2].sum(1, keepdims=True), MEMORY)
        edges = np.column_stack(np.divmod(keys, n)).astype(np.int32)
        kept = np.flatnonzero(np.not_equal(*edges.T))
        if len(kept) > (most := MAX_DEGREE * self._max_nodes):
            kept = np.sort(kept[np.argsort(-sums[kept, 0], kind="stable")[:most]])
        sums = sums[kept].astype(np.float32)
        self.graph = self.graph._replace(
            edges=edges[kept], counts=sums[:, 0], failures=sums[:, 1], headings=sums[:, 2:]
        )
