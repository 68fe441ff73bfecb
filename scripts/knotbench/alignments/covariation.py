"""Sequence-weighted evidence of pairing between all columns, and the helices that it suggests."""

from dataclasses import dataclass

import numba
import numpy as np

from knotbench.alignments.alignment import Codes, Float32s, Indices
from knotbench.alignments.counts import SIZE, count_blocks, mutual_information
from knotbench.structure import BASES, CAN_PAIR, MIN_SPAN, UNKNOWN

PARTNERS_PER_COLUMN = 5
_CAN_PAIR = CAN_PAIR[:UNKNOWN, :UNKNOWN].astype(np.float32)
# Rough stacking strength, only to rank candidates: GC above AU above GU.
_STRENGTH = np.array(
    [[{"CG": 1.0, "AU": 0.7, "GU": 0.35}.get("".join(sorted(a + b)), 0) for b in BASES] for a in BASES],
    np.float32,
)


@dataclass(frozen=True)
class Covariation:
    """Symmetric (columns, columns) maps, and the `profile` (columns, 6) of symbol frequencies."""

    profile: Float32s
    canonical: Float32s
    mismatched: Float32s
    excess: Float32s
    """The share of canonical pairs beyond that of independent columns."""
    corrected: Float32s
    """Mutual information less the average product (APC), in bits."""
    stacking: Float32s
    """What one pair adds to a helix."""
    helix: Float32s
    """The best sum of `stacking` over a run of stacked pairs through this one."""


def _mirrored(matrix: Float32s) -> Float32s:
    upper = np.triu(matrix, 1)
    return upper + upper.T


@numba.njit(cache=True)
def _best_runs(gain: Float32s) -> Float32s:
    width = len(gain)
    inward = np.zeros((width + 1, width + 1), np.float32)
    for i in range(width - 1, -1, -1):
        for j in range(i + MIN_SPAN, width):
            inward[i, j] = gain[i, j] + max(inward[i + 1, j - 1], 0)
    best = np.full((width, width), -np.inf, np.float32)
    above = np.zeros(width + 1, np.float32)
    for i in range(width):
        for j in range(i + MIN_SPAN, width):
            outward = max(above[j + 1], 0)
            best[i, j] = best[j, i] = inward[i, j] + outward
            above[j] = gain[i, j] + outward
    return best


def measure(codes: Codes, weights: Float32s) -> Covariation:
    width = codes.shape[1]
    shares = weights / weights.sum()
    maps = np.zeros((4, width, width), np.float32)
    for rows, columns, counts in count_blocks(codes, shares, UNKNOWN):
        maps[0, rows, columns] = np.einsum("ab,abij->ij", _CAN_PAIR, counts)
        maps[1, rows, columns] = np.einsum("ab,abij->ij", 1 - _CAN_PAIR, counts)
        maps[2, rows, columns] = np.einsum("ab,abij->ij", _STRENGTH, counts)
        maps[3, rows, columns] = mutual_information(counts)
    for matrix in maps:
        matrix[:] = _mirrored(matrix)
    canonical, mismatched, stacking, corrected = maps

    profile = np.stack([shares @ (codes == symbol) for symbol in range(SIZE)], axis=1)
    excess = canonical - profile[:, :UNKNOWN] @ _CAN_PAIR @ profile[:, :UNKNOWN].T
    mean = corrected.mean(axis=0)
    corrected -= np.outer(mean, mean / (mean.mean() + 1e-6))
    stacking += 3 * excess - 1.5 * mismatched + corrected
    return Covariation(profile, canonical, mismatched, excess, corrected, stacking, _best_runs(stacking))


def candidates(covariation: Covariation) -> Indices:
    """Cells (n, 2) with i <= j: each column's most promising partners. A cell may come twice."""
    width = len(covariation.helix)
    place = np.arange(width, dtype=np.float32)
    # Among many columns, chance helices outnumber real ones unless near partners come first.
    promise = covariation.helix + (covariation.stacking - np.log1p(np.abs(place - place[:, None]))) / 2
    count = min(PARTNERS_PER_COLUMN, width)
    partners = np.argpartition(promise, -count, axis=1)[:, -count:]
    return np.sort(np.column_stack([np.repeat(np.arange(width), count), partners.ravel()]), axis=1)
