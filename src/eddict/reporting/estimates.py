"""Statistics over seeds. The same values always give the same interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
SEEDS_TO_WIN = 3


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None
    seeds: int = 0  # 0 for a figure that is quoted, whose interval is then a ±
    best: bool = False


def mean(values: Sequence[float]) -> Estimate | None:
    return _trimmed_mean([values], share=0) if values else None


def interquartile_mean(by_env: Sequence[Sequence[float]]) -> Estimate:
    """The mean of the middle half of all values. Only seeds are random, not the environments."""
    return _trimmed_mean(by_env, share=0.25)


def mark_best(rivals: Sequence[Estimate | None], lowest: bool = False) -> list[Estimate | None]:
    """Marks the estimate whose interval is clear of every other's, on the better side."""
    known = [rival for rival in rivals if rival]
    if len(known) < 2 or any(rival.seeds < SEEDS_TO_WIN for rival in known):
        return list(rivals)
    sign = -1 if lowest else 1
    leader = max(known, key=lambda rival: sign * rival.value)
    others = [sign * end for rival in known if rival is not leader for end in rival.interval or ()]
    clear = bool(others) and all(sign * end > max(others) for end in leader.interval or ())
    return [leader._replace(best=clear) if rival is leader else rival for rival in rivals]


def _trimmed_mean(strata: Sequence[Sequence[float]], share: float) -> Estimate:
    """With a t interval from each stratum's jackknife variance. Untrimmed, that is Student's.

    A bootstrap interval over three seeds covers the truth only three times in four.
    """

    def statistic(values: np.ndarray, weights: np.ndarray) -> float:
        ends = weights.cumsum().clip(cut, len(values) - cut)
        return float(values @ np.diff(ends, prepend=cut) / (len(values) - 2 * cut))

    pairs = sorted((value, k) for k, values in enumerate(strata) for value in values)
    values, stratum = np.array(pairs, np.float64).T
    cut, sizes = int(share * len(values)), np.array([*map(len, strata)])
    value, seeds = statistic(values, np.ones(len(values))), int(sizes.min())
    if seeds < 2:
        return Estimate(value, None, seeds)
    from scipy.special import stdtrit  # slow to import, and a single run's report never needs it

    variances = np.zeros(len(strata))
    for k, n in enumerate(sizes):
        weights = np.where(stratum == k, n / (n - 1), 1)  # the others make up for one left out
        others = (np.arange(len(values)) != i for i in np.flatnonzero(stratum == k))
        variances[k] = (n - 1) * np.var([statistic(values, weights * kept) for kept in others])
    if not variances.any():
        return Estimate(value, (value, value), seeds)
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()  # Welch's
    half = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variances.sum()))
    return Estimate(value, (value - half, value + half), seeds)
