"""Crossing pairs, largest nested subsets and pseudoknot levels."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from knotbench.errors import UserError
from knotbench.structure import Pair, Pairs

MAX_TABLE_CELLS = 200_000_000


def heaviest_nested(pairs: Sequence[Pair], weights: Sequence[float]) -> list[int]:
    """Indices of the heaviest subset in which no two pairs cross or share a base.

    Of tied subsets, the one whose first differing pair opens nearest the 5' end wins.
    """
    rank = {base: k for k, base in enumerate(sorted({base for pair in pairs for base in pair}))}
    opening: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for index, (i, j) in enumerate(pairs):
        opening[rank[i]].append((rank[j], index))
    size = len(rank)
    if size * len(opening) > MAX_TABLE_CELLS:
        raise UserError(f"{len(opening):,} competing pairs are over the limit of 10,000")

    # best[a][b] is the best weight on bases a..b-1. A base that opens nothing shares the next row.
    best = [np.zeros(size + 1, np.float32)] * (size + 1)
    for a in reversed(range(size)):
        best[a] = best[a + 1].copy() if a in opening else best[a + 1]
        for b, index in opening.get(a, ()):
            closed = np.float32(weights[index]) + best[a + 1][b]
            np.maximum(best[a][b + 1 :], closed + best[b + 1][b + 1 :], out=best[a][b + 1 :])

    chosen, spans = [], [(0, size)]
    while spans:
        a, end = spans.pop()
        while a < end:
            for b, index in opening.get(a, ()):
                if b < end and np.float32(weights[index]) + best[a + 1][b] + best[b + 1][end] == best[a][end]:
                    chosen.append(index)
                    spans.append((b + 1, end))
                    end = b
                    break
            a += 1
    return sorted(chosen)


def _ends(pairs: Pairs) -> list[int]:
    """Each pair's index twice, in 5' to 3' order of the ends, such that pairs on one base do not cross."""
    ends = [(i, 1, -j, index) for index, (i, j) in enumerate(pairs)]
    ends += [(j, 0, -i, index) for index, (i, j) in enumerate(pairs)]
    return [end[3] for end in sorted(ends)]


def crossing_pairs(pairs: Pairs) -> Pairs:
    """The pairs that cross at least one other."""
    crossing: set[int] = set()
    opened = [False] * len(pairs)
    stack: list[int] = []
    for index in _ends(pairs):
        if not opened[index]:
            opened[index] = True
            stack.append(index)
        elif stack[-1] == index:
            stack.pop()
        else:
            depth = stack.index(index)
            crossing.update(stack[depth:])
            del stack[depth]
    return tuple(pairs[index] for index in sorted(crossing))


def pseudoknot_pairs(pairs: Pairs) -> Pairs:
    """The pairs outside a largest nested subset (ties as in `heaviest_nested`)."""
    crossing = crossing_pairs(pairs)
    if not crossing:
        return ()
    places: list[list[int]] = [[] for _ in crossing]
    for place, index in enumerate(_ends(crossing)):
        places[index].append(place)
    nested = set(heaviest_nested([(a, b) for a, b in places], [1] * len(crossing)))
    return tuple(pair for index, pair in enumerate(crossing) if index not in nested)


def levels(pairs: Pairs) -> list[Pairs]:
    """A largest nested subset, then a largest nested subset of the rest, and so on."""
    found = []
    while pairs:
        rest = pseudoknot_pairs(pairs)
        found.append(tuple(sorted(set(pairs) - set(rest))))
        pairs = rest
    return found
