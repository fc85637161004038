"""Statistics over seeds. The same values always give the same interval."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
RESAMPLES = 2000
SEEDS_TO_WIN = 3  # with two seeds each, equal methods are clear of each other one time in three


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None
    seeds: int = 0  # 0 for a figure that is quoted, whose interval is then a ±
    best: bool = False


def mean(values: Sequence[float]) -> Estimate | None:
    return _estimate([values], lambda pooled: pooled.mean(axis=-1)) if values else None


def interquartile_mean(by_env: Sequence[Sequence[float]]) -> Estimate:
    """The mean of the middle half of all values. Seeds are resampled within each environment."""

    def middle(pooled: np.ndarray) -> np.ndarray:
        n = pooled.shape[-1]
        return np.sort(pooled)[..., n // 4 : n - n // 4].mean(axis=-1)

    return _estimate(by_env, middle)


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


def _estimate(
    strata: Sequence[Sequence[float]], statistic: Callable[[np.ndarray], np.ndarray]
) -> Estimate:
    def of_all(*samples: np.ndarray, axis: int = -1) -> np.ndarray:
        return statistic(np.concatenate(samples, axis=axis))

    samples = [np.sort(np.array(values, np.float64)) for values in strata]
    value, seeds = float(of_all(*samples)), min(map(len, samples))
    if seeds < 2:
        return Estimate(value, None, seeds)
    from scipy.stats import bootstrap  # slow to import, and a single run's report never needs it

    low, high = bootstrap(
        samples,
        of_all,
        n_resamples=RESAMPLES,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, (float(low), float(high)), seeds)
