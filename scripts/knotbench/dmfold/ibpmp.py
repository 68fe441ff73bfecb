"""DMfold's correction unit, the improved base pair maximisation principle (IBPMP).

The original keeps every tied answer. Here ties go to more pairs and then to the shorter span, so
there is one structure.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

import numpy as np

from knotbench.sparse import Sparse
from knotbench.structure import CANONICAL, MIN_SPAN, Pair, Pairs, as_pairs
from knotbench.symbols import SYMBOLS, UNPAIRED, closing_symbol

Stem = list[Pair]
MAX_GROUP = 4
WOBBLE = ("GU", "UG")


def _regions(tags: Sequence[int], symbol: int) -> list[range]:
    runs = (list(run) for tag, run in groupby(range(len(tags)), tags.__getitem__) if tag == symbol)
    return [range(run[0], run[-1] + 1) for run in runs]


def _can_pair(sequence: str, i: int, j: int) -> bool:
    return i >= 0 and j < len(sequence) and j - i >= MIN_SPAN and sequence[i] + sequence[j] in CANONICAL


def _stems(sequence: str, opening: range, closing: range, wobble_ends: bool) -> Iterator[Stem]:
    """The maximal stems between two regions."""
    shortest = 1 if len(opening) == len(closing) == 1 else 2
    for total in range(opening[0] + closing[0], opening[-1] + closing[-1] + 1):
        diagonal = [(i, total - i) for i in opening if total - i in closing]
        for pairable, run in groupby(diagonal, lambda pair: _can_pair(sequence, *pair)):
            stem = list(run) if pairable else []
            for end in () if wobble_ends else (0, -1):
                while stem and sequence[stem[end][0]] + sequence[stem[end][1]] in WOBBLE:
                    del stem[end]
            if len(stem) >= shortest:
                yield stem


def _admit(accepted: list[Pair], candidates: list[Stem]) -> list[Stem]:
    """Add, best first, each candidate that neither overlaps nor crosses what is accepted."""
    admitted = []
    for candidate in sorted(candidates, key=lambda pairs: (-len(pairs), pairs[0][1] - pairs[0][0])):
        if all(j < a or b < i or a < i < j < b or i < a < b < j for i, j in candidate for a, b in accepted):
            accepted += candidate
            admitted.append(candidate)
    return admitted


def _balanced_groups(sequence: str, openings: list[range], closings: list[range]) -> Iterator[Stem]:
    """Neighbouring regions, up to MAX_GROUP in all, whose bases pair off completely."""

    def runs(regions: list[range]) -> list[tuple[int, list[int]]]:
        sizes = product(range(len(regions)), range(1, MAX_GROUP))
        return [(n, [b for r in regions[k : k + n] for b in r]) for k, n in sizes if k + n <= len(regions)]

    for (left, firsts), (right, lasts) in product(runs(openings), runs(closings)):
        if left + right <= MAX_GROUP and len(firsts) == len(lasts):
            pairs = list(zip(firsts, reversed(lasts), strict=True))
            if all(_can_pair(sequence, i, j) for i, j in pairs):
                yield pairs


def _pair_up(sequence: str, tags: Sequence[int], symbol: int) -> list[Pair]:
    """The nested structure of one bracket type, admitted in three rounds of falling confidence."""
    openings, closings = _regions(tags, symbol), _regions(tags, closing_symbol(symbol))
    second, third = [], []
    for opening, closing in product(openings, closings):
        if opening[0] > closing[0]:
            continue
        stems = _admit([], list(_stems(sequence, opening, closing, wobble_ends=symbol == 0)))
        pairs, longest = sorted(pair for stem in stems for pair in stem), max(map(len, stems), default=0)
        usage = (len(pairs) / len(opening) + len(pairs) / len(closing)) / 2
        if len(pairs) in (len(opening), len(closing)) and longest >= 4:
            second.append(pairs)
        elif usage >= (0.4 if longest >= 3 else 0.6):
            third.append(pairs)
    accepted: list[Pair] = []
    for candidates in (list(_balanced_groups(sequence, openings, closings)), second, third):
        _admit(accepted, candidates)
    return accepted


def correct(sequence: str, tags: Sequence[int]) -> Pairs:
    """Merge the bracket types, then extend each stem at both ends while free bases can pair."""
    pairs = [pair for symbol in range(UNPAIRED) for pair in _pair_up(sequence, tags, symbol)]
    taken = {base for pair in pairs for base in pair}
    for (i, j), step in product(sorted(pairs), (-1, 1)):
        while taken.isdisjoint((i + step, j - step)) and _can_pair(sequence, i + step, j - step):
            i, j = i + step, j - step
            pairs.append((i, j))
            taken.update((i, j))
    return as_pairs(pairs)


def decode(sequence: str, scores: Sparse) -> Pairs:
    """From the probability of each (base, symbol)."""
    dense = np.zeros((len(sequence), len(SYMBOLS)))
    dense[:, UNPAIRED] = np.finfo(float).tiny
    dense[tuple(scores.cells.T)] = scores.values
    return correct(sequence, dense.argmax(axis=1).tolist())
