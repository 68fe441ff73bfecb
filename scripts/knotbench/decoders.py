"""Decoders: each turns a Sparse of pair probabilities, and its own settings, into Pairs."""

import numpy as np

from knotbench.knots import heaviest_nested
from knotbench.sparse import Sparse
from knotbench.structure import CAN_PAIR, MIN_SPAN, Pairs, as_pairs, encode


def canonical_only(sequence: str, probabilities: Sparse) -> Sparse:
    """Drop the cells that are not canonical pairs of this sequence."""
    codes = encode(sequence)
    i, j = probabilities.cells.T
    return probabilities.where(CAN_PAIR[codes[i], codes[j]] & (j - i >= MIN_SPAN))


def greedy(probabilities: Sparse, cutoff: float) -> Pairs:
    """Pairs at or above the cut-off, most probable first, one partner per base. They may cross."""
    likely = probabilities.where(probabilities.values >= cutoff)
    taken: set[int] = set()
    pairs = []
    for pair in likely.cells[np.argsort(-likely.values, kind="stable")].tolist():
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(pair)
    return as_pairs(pairs)


def nested(probabilities: Sparse, cutoff: float) -> Pairs:
    """The nested structure with the largest sum of (probability - cut-off)."""
    likely = probabilities.where(probabilities.values > cutoff)
    return likely.where(
        np.array(heaviest_nested(likely.cells.tolist(), (likely.values - cutoff).tolist()), np.intp)
    ).pairs()


def maximum_expected_accuracy(probabilities: Sparse, gamma: float) -> Pairs:
    """The nested structure with the most expected correct bases, a paired one weighing `gamma`."""
    unpaired = 1 - np.bincount(probabilities.cells.ravel(), probabilities.values.repeat(2))
    gain = 2 * gamma * probabilities.values - unpaired[probabilities.cells].sum(axis=1)
    return nested(Sparse.of(probabilities.cells, gain), 0)


def nested_then_knots(probabilities: Sparse, cutoff: float, knot_cutoff: float) -> Pairs:
    """`nested`, and then crossing pairs at or above `knot_cutoff` among the bases it left free."""
    backbone = nested(probabilities, cutoff)
    free = ~np.isin(probabilities.cells, backbone).any(axis=1)
    return as_pairs(backbone + greedy(probabilities.where(free), knot_cutoff))


def mutual_best(probabilities: Sparse, cutoff: float) -> Pairs:
    """Pairs above the cut-off that are the most probable for both their bases (ThreshKnot)."""
    best = np.zeros(probabilities.cells.max(initial=0) + 1, np.float32)
    np.maximum.at(best, probabilities.cells, probabilities.values[:, None])
    is_best = (probabilities.values[:, None] == best[probabilities.cells]).all(axis=1)
    # greedy settles exact ties, which would give a base two partners.
    return greedy(probabilities.where(is_best & (probabilities.values > cutoff)), cutoff)
