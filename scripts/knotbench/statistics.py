"""Intervals and paired tests that treat a cluster of related RNAs as one observation."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotbench.scoring import Floats

LEVEL = 0.05
MIN_CLUSTERS = 5
"""With fewer, the bootstrap means nothing, and no interval is given."""
SIGN_FLIPS = 20_000
CELLS_PER_BLOCK = 4_000_000


def _numbered(clusters: Sequence[str] | NDArray[Any]) -> tuple[NDArray[np.intp], int]:
    names, numbers = np.unique(clusters, return_inverse=True)
    return numbers, len(names)


def _blocks(draws: int, width: int) -> list[int]:
    size = max(1, CELLS_PER_BLOCK // width)
    return [min(size, draws - start) for start in range(0, draws, size)]


def interval(
    statistic: Callable[[Floats], Floats], clusters: Sequence[str] | NDArray[Any], draws: int, seed: int
) -> Floats | None:
    """The 95% percentile interval (2, ...) over resampled clusters.

    `statistic` maps weights (draws, n), how often each observation was drawn, to values (draws, ...).
    """
    numbers, count = _numbered(clusters)
    if count < MIN_CLUSTERS:
        return None
    rng = np.random.default_rng(seed)
    values = []
    for size in _blocks(draws, len(numbers)):
        picks = rng.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(picks.ravel(), minlength=size * count).reshape(size, count)
        values.append(statistic(times[:, numbers].astype(float)))
    return np.quantile(np.concatenate(values), [LEVEL / 2, 1 - LEVEL / 2], axis=0)


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def paired_p_values(scores: Floats, clusters: Sequence[str] | NDArray[Any], seed: int) -> Floats:
    """Holm-adjusted two-sided p (methods, methods) from scores (methods, n) on the same observations.

    If two methods are alike, each cluster's summed difference is as likely to have either sign.
    """
    numbers, count = _numbered(clusters)
    totals = np.array([np.bincount(numbers, row, count) for row in scores])
    a, b = np.array(list(combinations(range(len(scores)), 2)), np.intp).reshape(-1, 2).T
    observed = np.abs(totals[a].sum(1) - totals[b].sum(1))
    rng = np.random.default_rng(seed)
    flips = max(SIGN_FLIPS, int(4 * len(a) / LEVEL))  # The smallest p must survive the correction.
    as_extreme = np.zeros(len(a))
    for size in _blocks(flips, max(count, len(a))):
        flipped = totals @ (rng.integers(2, size=(count, size), dtype=np.int8) * 2.0 - 1)
        as_extreme += (np.abs(flipped[a] - flipped[b]) >= observed[:, None] - 1e-9).sum(1)
    p_values = np.ones((len(scores),) * 2)
    p_values[a, b] = p_values[b, a] = holm((as_extreme + 1) / (flips + 1))
    return p_values
