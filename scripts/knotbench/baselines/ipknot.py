"""IPknot's integer program (Sato et al. 2011)."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from knotbench.sparse import Sparse
from knotbench.structure import Pairs, as_pairs

Indices = NDArray[np.intp]


def _incidence(rows: Indices, height: int) -> sparse.csr_array:
    """A matrix with a one in each column, at the given row."""
    return sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), (height, len(rows)))


def _constraints(i: Indices, j: Indices, level: Indices) -> Iterator[LinearConstraint]:
    """Variable k is the pair (i[k], j[k]) on level[k]."""
    count, size, depth = len(i), int(j.max()) + 2, int(level.max()) + 1
    yield LinearConstraint(_incidence(i, size) + _incidence(j, size), ub=1)  # One partner per base.

    opens_first = (i[:, None] < i) & (i < j[:, None]) & (j[:, None] < j)
    a, b = np.nonzero(opens_first & (level[:, None] == level))
    yield LinearConstraint((_incidence(a, count) + _incidence(b, count)).T, ub=1)  # No crossing in a level.

    for lower in range(depth - 1):  # A pair crosses some pair of every lower level.
        above = np.flatnonzero(level > lower)
        crossed = sparse.csr_array((opens_first | opens_first.T)[above] & (level == lower), dtype=float)
        yield LinearConstraint(crossed - _incidence(above, count).T, lb=0)

    for side in (i, j):  # A base that opens or closes a pair has a neighbour that does so on its level.
        used = _incidence(level * size + side, depth * size)
        neighbours = sparse.diags_array([1.0, -1.0, 1.0], offsets=[-1, 0, 1], shape=(depth * size,) * 2)
        yield LinearConstraint(neighbours @ used, lb=0)


def decode(probabilities: Sparse, gammas: Sequence[float]) -> Pairs:
    """One level per gamma. A pair is worth its probability above the level's threshold, 1 / (gamma + 1)."""
    gains = probabilities.values.astype(float) - 1 / (np.array(gammas)[:, None] + 1)
    level, index = np.nonzero(gains > 0)
    if not len(index):
        return ()
    cells = probabilities.cells[index].astype(np.intp)
    result = milp(
        -gains[level, index],
        constraints=list(_constraints(cells[:, 0], cells[:, 1], level)),
        integrality=1,
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    return as_pairs(cells[result.x > 0.5].tolist())
