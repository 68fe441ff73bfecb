"""How an alignment's sequences are related: their weights, and substitutions along a tree."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from knotbench.alignments.alignment import Codes, Float32s, Indices
from knotbench.alignments.counts import SIZE
from knotbench.structure import CAN_PAIR, UNKNOWN

SAME_CLUSTER = 0.9
EVENT_KINDS = 5


class Relatedness(NamedTuple):
    """`weights` add up to the effective number of sequences. `neighbours` are a spanning tree's edges."""

    weights: Float32s
    neighbours: Indices


@numba.njit(cache=True)
def _spanning_tree(identity: Float32s) -> Indices:
    """Prim's algorithm: each sequence's parent in the tree of greatest identity. The first is its own."""
    parent = np.zeros(len(identity), np.intp)
    closest = identity[0].copy()
    closest[0] = -1
    for _ in range(len(identity) - 1):
        joined = np.argmax(closest)
        closest[joined] = -1
        for other in range(len(identity)):
            if 0 <= closest[other] < identity[joined, other]:
                closest[other], parent[other] = identity[joined, other], joined
    return parent


def relate(codes: Codes) -> Relatedness:
    identity = np.zeros((len(codes), len(codes)), np.float32)
    for symbol in range(SIZE):
        has = (codes == symbol).astype(np.float32)
        identity += has @ has.T
    identity /= codes.shape[1]
    weights = np.reciprocal((identity >= SAME_CLUSTER).sum(axis=1), dtype=np.float32)
    return Relatedness(weights, _spanning_tree(identity))


def _event_kinds() -> NDArray[np.uint8]:
    """The kind of each change (5' before, 5' after, 3' before, 3' after); EVENT_KINDS for none."""
    a, b, c, d = np.indices((SIZE,) * 4)
    can_pair = np.pad(CAN_PAIR, (0, 1))
    paired = can_pair[a, c].astype(int) + can_pair[b, d]
    changed = (a != b).astype(int) + (c != d)
    known = np.maximum.reduce([a, b, c, d]) < UNKNOWN
    kinds = [
        ~known | (changed == 0),
        (paired == 2) & (changed == 2),
        paired == 2,
        (paired == 1) & (changed == 1),
        paired == 1,
    ]
    return np.select(kinds, [EVENT_KINDS, 0, 1, 2, 3], 4).astype(np.uint8).reshape(SIZE**2, SIZE**2)


_KINDS = _event_kinds()


@numba.njit(cache=True)
def _count_events(changes: Codes, cells: NDArray[Any], kinds: NDArray[np.uint8]) -> Float32s:
    events = np.zeros((len(cells), EVENT_KINDS + 1), np.int32)
    for k in range(len(cells)):
        left, right = changes[cells[k, 0]], changes[cells[k, 1]]
        for edge in range(len(left)):
            events[k, kinds[left[edge], right[edge]]] += 1
    return events[:, :EVENT_KINDS].astype(np.float32)


def substitution_events(codes: Codes, neighbours: Indices, cells: NDArray[Any]) -> Float32s:
    """Counts (n, EVENT_KINDS) of changes to each column pair along the tree's edges.

    The kinds: compensated, kept by one change (GC to GU), broken by one change, broken by two, and never
    paired. One old substitution counts once here, however many descendants share it.
    """
    changes = codes * np.uint8(SIZE) + codes[neighbours]
    return _count_events(np.ascontiguousarray(changes.T), cells, _KINDS)
