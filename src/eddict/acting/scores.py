"""Statistics of codes."""

import numpy as np

MIN_STATES = 16  # fewer say nothing about a read-out


def linear_r2(codes: np.ndarray, truth: np.ndarray, fit: np.ndarray) -> list[float | None] | None:
    """How well an affine read-out of [n, d] `codes` gives each column of [n, c] `truth`.

    The read-out is fitted on the rows that the mask `fit` selects and scored on the others. A
    column that does not vary there has no score.
    """
    if not truth.shape[1] or min(fit.sum(), (~fit).sum()) < MIN_STATES:
        return None
    inputs = np.column_stack([codes, np.ones(len(codes))])
    truth = truth.astype(np.float64)
    read_out = np.linalg.lstsq(inputs[fit], truth[fit])[0]
    errors = np.mean((inputs[~fit] @ read_out - truth[~fit]) ** 2, axis=0)
    spreads = truth[~fit].var(axis=0)
    return [float(1 - e / s) if s > 0 else None for e, s in zip(errors, spreads, strict=True)]


def norm_correlation(codes: np.ndarray, distance: np.ndarray) -> float | None:
    """Spearman's correlation of the norms of [n, d] `codes` with those [n] distances not NaN."""
    known = np.isfinite(distance)
    if known.sum() < MIN_STATES:
        return None
    ranks = np.array([_ranks(np.linalg.norm(codes[known], axis=1)), _ranks(distance[known])])
    return float(np.corrcoef(ranks)[0, 1]) if ranks.std(axis=1).all() else None


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Importing SciPy's would add half a second to every run."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[index]


def entropies(goals: np.ndarray, reached: np.ndarray) -> tuple[float, float]:
    """The paper's estimates of H[z] and H[z|s], in nats, from [n, d] goals and final codes.

    H[z] is the entropy of one isotropic Gaussian fitted to the goals, and H[z|s] is the mean of
    -log N(z; f(s_K), I).
    """
    dim = goals.shape[1]
    marginal = dim / 2 * np.log(2 * np.pi * np.e * goals.var(axis=0).mean())
    conditional = dim / 2 * np.log(2 * np.pi) + np.sum((goals - reached) ** 2, axis=1).mean() / 2
    return float(marginal), float(conditional)
