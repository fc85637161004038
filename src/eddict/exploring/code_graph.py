"""A graph of the places that an agent has been to, and of the moves that it made between them."""

from typing import NamedTuple

import numpy as np

from eddict.learning.network import Weights

MAX_NODES = 16_384
EXACT_DIM = 4  # in more dimensions, a search for the nearest node settles for a near one
_APART = 1e6  # the distance between two contexts


class CodeGraph(NamedTuple):
    """A place is a code within a context. A crossing is a jump, or a move to another context."""

    nodes: np.ndarray  # float [n, d]: codes
    ids: np.ndarray  # int [n]: a node keeps its own while the graph changes
    visits: np.ndarray  # int [n]
    context_of: np.ndarray  # int [n]: a row of `contexts`
    contexts: np.ndarray  # float [k, c]: values of the `context_entries`
    context_entries: np.ndarray  # int [c]: columns of `context_inputs`
    radius: np.ndarray  # float []: a state this near a node is at it
    jump: np.ndarray  # float []: a longer step of the code is not walked
    edges: np.ndarray  # int [m, 2]: from, to
    counts: np.ndarray  # float [m]: how often one step made that move
    failures: np.ndarray  # float [m]: how often an option headed that way, and did not make it
    headings: np.ndarray  # float [m, d]: where the options that made a crossing headed; else 0
    frames: np.ndarray | None = None  # [k, size]: some states, if a goal may give only part of one

    @property
    def spans(self) -> np.ndarray:
        """[m, d]: from each edge's first code to its second."""
        return self.nodes[self.edges[:, 1]] - self.nodes[self.edges[:, 0]]

    @property
    def crossings(self) -> np.ndarray:
        """bool [m]."""
        return np.asarray(self.headings.any(axis=1))


class GraphSnapshot(NamedTuple):
    """Codes drift in training, so a graph comes with the weights that gave it its own."""

    graph: CodeGraph
    weights: Weights


class NodeFinder:
    """Finds the nearest of some nodes in the same context."""

    def __init__(self, nodes: np.ndarray, context_of: np.ndarray) -> None:
        from scipy.spatial import KDTree  # slow to import, and many runs never need it

        self._tree = KDTree(np.column_stack([nodes, _APART * context_of]), balanced_tree=False)

    def __call__(self, codes: np.ndarray, context_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[N] distances and nodes, for [N, d] codes."""
        slack = 2.0 * (codes.shape[1] > EXACT_DIM)
        distances, nodes = self._tree.query(
            np.column_stack([codes, _APART * context_of]), eps=slack
        )
        return distances, nodes


def unit(vectors: np.ndarray) -> np.ndarray:
    """[..., d] directions. That of 0 is 0."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
