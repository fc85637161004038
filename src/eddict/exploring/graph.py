"""A graph of the places in code space that an agent has really travelled between."""

from typing import NamedTuple

import numpy as np

from eddict.exploring.grid import cell_index

CELL_SIZE = 0.1  # small enough that the two sides of a wall fall into different cells
MAX_NODES = 8192


class CodeGraph(NamedTuple):
    nodes: np.ndarray  # float [n, d]: the mean code in each visited cell
    edges: np.ndarray  # int [m, 2]: from, to
    counts: np.ndarray  # int [m]: how often one step made that move
    frames: np.ndarray | None = None  # [k, size]: some states, if a goal may give only part of one

    @classmethod
    def of(cls, codes: np.ndarray) -> "CodeGraph":
        """From the [B, T + 1, d] codes of unrolls. Cells grow until there are few enough."""
        flat = codes.reshape(-1, codes.shape[-1])
        key = np.r_[0, np.random.default_rng(0).integers(2**62, size=flat.shape[1])]
        size = CELL_SIZE
        while True:
            cells = cell_index(flat - flat.min(0), size, key, counters=2**62)
            _, node_of, visits = np.unique(cells, return_inverse=True, return_counts=True)
            if len(visits) <= MAX_NODES:
                break
            size *= 1.2
        sums = np.column_stack([np.bincount(node_of, column) for column in flat.T])
        paths, n = node_of.reshape(codes.shape[:2]), len(visits)
        before, after = paths[:, :-1], paths[:, 1:]
        moves, counts = np.unique((before * n + after)[before != after], return_counts=True)
        edges = np.column_stack(np.divmod(moves, n))
        nodes = sums / visits[:, None]
        return cls(nodes.astype(np.float32), edges.astype(np.int32), counts.astype(np.int32))

    def nearest(self, code: np.ndarray) -> int:
        gaps = self.nodes - code
        return int(np.einsum("nd,nd->n", gaps, gaps).argmin())
