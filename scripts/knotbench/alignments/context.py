"""How each candidate pair fits among the pairs that are believed so far."""

import numba
import numpy as np

from knotbench.alignments.alignment import Float32s, Indices

CONTEXT_FEATURES = 12
BELIEVED = 0.03
NEAR = (2, 5, 12)
"""Limits on the unpaired columns between two nested pairs: a bulge, a small loop, a large loop."""


@numba.njit(cache=True)
def surroundings(cells: Indices, belief: Float32s, ends: Indices) -> Float32s:
    """(n, CONTEXT_FEATURES): the belief in pairs that cross, enclose, lie in, or lie close to each candidate.

    `ends` closes each alignment's run of candidates, so that those of a batch never see each other.
    """
    found = np.zeros((len(cells), CONTEXT_FEATURES), np.float32)
    start = 0
    for end in ends:
        believed = start + np.flatnonzero(belief[start:end] > BELIEVED)
        for this in range(start, end):
            i, j = cells[this]
            row = found[this]
            for other in believed:
                left, right, weight = cells[other, 0], cells[other, 1], belief[other]
                if left < i < right < j or i < left < j < right:
                    row[0] += weight
                    row[1] = max(row[1], weight)
                elif (left - i) * (j - right) > 0:
                    outer = int(left < i)
                    row[2 + outer] += weight
                    between = abs(left - i) + abs(right - j) - 2
                    for level in range(len(NEAR)):
                        if between <= NEAR[level] and left - i != j - right:
                            row[4 + 2 * level + outer] += weight
                elif 0 < i - right <= 2:
                    row[10] += weight
                elif 0 < left - j <= 2:
                    row[11] += weight
        start = end
    return np.log1p(found)
