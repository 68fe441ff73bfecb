"""An alignment as Covnet's input: a graph of candidate column pairs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.alignments.alignment import GAP, Codes, Float32s, Indices, occupied_columns
from knotbench.alignments.counts import pair_counts, x_log_x
from knotbench.alignments.covariation import Covariation, candidates, measure
from knotbench.alignments.relatedness import relate, substitution_events
from knotbench.sparse import Sparse
from knotbench.structure import MIN_SPAN, UNKNOWN

REACH = 3
"""How many stacked neighbours a candidate sees on each side."""
THERMODYNAMIC_FLOOR = 0.02
"""Pairs that RNAalifold finds this likely are candidates too."""
THERMODYNAMIC_FEATURES = 20
PAIR_FEATURES = 74 + THERMODYNAMIC_FEATURES
COLUMN_FEATURES = 12
WIDEST_SEEN = 450
"""Few training families are wider, so the network is told no greater width."""


class Thermodynamics(NamedTuple):
    """Pair probabilities in the alignment's own columns: RNAalifold's, and single sequences'."""

    alifold: Sparse
    single: Sparse


@dataclass(frozen=True)
class Graph:
    """Candidates `cells` (n, 2) index `columns`, the occupied columns of the alignment."""

    columns: Indices
    cells: Indices
    pair_features: Float32s
    column_features: Float32s
    stacked: Indices
    """(n, 2): the candidates (i + 1, j - 1) and (i - 1, j + 1), or -1."""

    def scored(self, values: NDArray[Any]) -> Sparse:
        """One value per candidate, in the alignment's own columns."""
        return Sparse.of(self.columns[self.cells], values)


def _along_helix(matrix: NDArray[Any], cells: Indices, steps: Any, outside: float = 0) -> NDArray[Any]:
    """(n, steps): the values at (i + step, j - step)."""
    i, j = cells[:, :1] + np.asarray(steps), cells[:, 1:] - np.asarray(steps)
    inside = (i >= 0) & (i < j) & (j < len(matrix))
    return np.where(inside, matrix[i * inside, j * inside], outside)


def _entropy(profile: Float32s) -> Float32s:
    bases = profile[:, :UNKNOWN]
    return -x_log_x(bases / np.maximum(bases.sum(axis=1, keepdims=True), 1e-6)).sum(axis=1)


def _column_features(codes: Codes, columns: Indices, covariation: Covariation) -> Float32s:
    profile = covariation.profile
    # The dropped columns hold insertions, which are rare inside a helix.
    occupancy = (codes != GAP).mean(axis=0)
    occupancy[columns] = 0
    inserted = np.diff(np.cumsum(occupancy)[columns], prepend=0, append=occupancy.sum())
    inserted = np.log1p(5 * np.maximum(inserted, 0))
    to_end = np.minimum(np.arange(len(columns)), np.arange(len(columns))[::-1])
    return np.column_stack(
        [
            2 * profile[:, :UNKNOWN],
            3 * profile[:, GAP],
            np.sqrt(profile[:, GAP]),
            _entropy(profile),
            inserted[:-1],
            inserted[1:],
            1 / (1 + to_end),
            np.arcsinh(covariation.helix.max(axis=1, initial=0) / 3),
            np.sqrt(4 * covariation.corrected.max(axis=1, initial=0)),
        ]
    ).astype(np.float32)


def _evidence(codes: Codes, weights: Float32s, covariation: Covariation, cells: Indices) -> list[Any]:
    steps = range(-REACH, REACH + 1)
    frequencies = pair_counts(codes, cells, weights / weights.sum())
    helix = covariation.helix[cells[:, 0], cells[:, 1]][:, None]
    corrected = _along_helix(covariation.corrected, cells, steps)
    best_corrected = covariation.corrected.max(axis=1)[cells]
    span = np.diff(cells)
    return [
        2 * frequencies[:UNKNOWN, :UNKNOWN].reshape(UNKNOWN**2, -1).T,
        np.sqrt(frequencies[GAP, GAP]),
        np.sqrt(frequencies[GAP, :GAP].sum(axis=0) + frequencies[:GAP, GAP].sum(axis=0)),
        2 * _along_helix(covariation.canonical, cells, steps) - 1,
        2 * np.sqrt(_along_helix(covariation.mismatched, cells, steps)) - 1,
        np.arcsinh(10 * _along_helix(covariation.excess, cells, steps)),
        np.arcsinh(corrected / (covariation.corrected.std() + 1e-3)) / 2,
        np.arcsinh(5 * (corrected[:, REACH, None] - best_corrected)),
        np.arcsinh(5 * corrected[:, REACH]),
        np.arcsinh(helix / 3),
        np.arcsinh((helix - covariation.helix.max(axis=1)[cells]) / 2),
        np.log(span) / 2 - 1.5,
        span / codes.shape[1],
        span[:, :1] <= np.array([4, 5, 6, 8]),
    ]


def _renumbered(probabilities: Sparse, columns: Indices) -> Sparse:
    kept = probabilities.where(np.isin(probabilities.cells, columns).all(axis=1))
    return Sparse.of(np.searchsorted(columns, kept.cells), kept.values)


def _folding(probabilities: Sparse, cells: Indices, width: int) -> list[Any]:
    dense = np.zeros((width, width), np.float32)
    dense[*probabilities.cells.T] = probabilities.values
    along = _along_helix(dense, cells, range(-2, 3))
    own = along[:, 2:3]
    paired = (dense.sum(axis=0) + dense.sum(axis=1))[cells]
    doubt = np.maximum(1 - own, 0)
    return [2 * along, np.sqrt(own), np.log(own + 1e-4) / 4, np.log(doubt + 1e-3) / 4, 2 * (paired - own)]


def build_graph(codes: Codes, thermodynamics: Thermodynamics | None = None, mirrored: bool = False) -> Graph:
    """`mirrored` marks an alignment that training has turned 3' to 5'."""
    columns = occupied_columns(codes)
    core, width = np.ascontiguousarray(codes[:, columns]), len(columns)
    weights, neighbours = relate(core)
    covariation = measure(core, weights)

    cells = candidates(covariation)
    folded = [_renumbered(part, columns) for part in thermodynamics or ()]
    if folded:
        cells = np.concatenate([cells, folded[0].cells[folded[0].values >= THERMODYNAMIC_FLOOR]])
    cells = cells[cells[:, 1] - cells[:, 0] >= MIN_SPAN]
    cells = np.column_stack(np.divmod(np.unique(cells[:, 0] * width + cells[:, 1]), width))

    column_features = _column_features(codes, columns, covariation)
    events = substitution_events(core, neighbours, cells)
    whole = [
        np.log(weights.sum()) / 2,
        np.log(len(codes)) / 3,
        np.log(min(width, WIDEST_SEEN) / 100),
        _entropy(covariation.profile).mean(),
        mirrored,
        bool(folded),
    ]
    pair_features = [
        *_evidence(core, weights, covariation, cells),
        np.log1p(events) / 2,
        2 * events / (events.sum(axis=1, keepdims=True) + 2),
        np.full((len(cells), len(whole)), whole),
        *(feature for part in folded for feature in _folding(part, cells, width)),
    ]
    if not folded:
        pair_features.append(np.zeros((len(cells), THERMODYNAMIC_FEATURES)))

    number = np.full((width, width), -1, np.int32)
    number[*cells.T] = np.arange(len(cells))
    stacked = _along_helix(number, cells, (1, -1), -1).astype(np.intp)
    return Graph(columns, cells, np.column_stack(pair_features).astype(np.float32), column_features, stacked)
