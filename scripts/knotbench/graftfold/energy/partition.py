"""Inside-outside sums over the nested structures that a given list of pairs can form.

A structure's weight is the exponential of its loops' scores. A loop's score is split among the pairs that
border it, each of which has one score for every role that it can play. The cost follows the number of listed
pairs, so a pruned list is far cheaper than all of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

PAIRED, HAIRPIN, EXTERIOR, BRANCH, CLOSES_MULTI, CLOSES_LONG = range(6)
"""A long loop has one branch and sides of any length."""
CLOSES_WIDE, IN_WIDE, CLOSES_NARROW, IN_NARROW, IN_SMALL, STACK = range(6, 12)
"""Interior loops. A narrow one has a side of one base or none; a small one has no side of more than two."""
SMALL = 3
ROLES = STACK + SMALL**2
"""A pair closes the small loop with a and b unpaired bases in the role STACK + SMALL * a + b."""
SIDES = 16
"""An interior loop has fewer bases than this on either side."""
HELIX_LENGTHS = 6
"""The last stands for all longer ones."""
TEMPERING = 0.7

_LEFT, _RIGHT = np.indices((SIDES, SIDES))
_KINDS = [np.maximum(_LEFT, _RIGHT) < SMALL, np.minimum(_LEFT, _RIGHT) <= 1]
_OUTER_ROLE = np.select(_KINDS, [STACK + SMALL * _LEFT + _RIGHT, CLOSES_NARROW], CLOSES_WIDE)
_INNER_ROLE = np.select(_KINDS, [IN_SMALL, IN_NARROW], IN_WIDE)
_kernel = njit(cache=True, fastmath={"reassoc", "contract"})  # Not all of fastmath: overflow must show.


class Terms(NamedTuple):
    """A number for each part of the model: its score, its weight or its expected count."""

    roles: Array
    """(E, ROLES)."""
    loops: Array
    """(SIDES, SIDES): interior loops by their unpaired bases on the 5' and 3' sides."""
    helices: Array
    """(HELIX_LENGTHS,): runs of stacked pairs by length."""


class _Pairs(NamedTuple):
    i: Array
    first: Array
    """(L + 1, W + 1): at [j, n], the index of the first pair that ends at j and spans n bases or fewer."""


class _Sums(NamedTuple):
    """Inside sums, or the derivatives of the log partition function by them."""

    runs: Array
    """(E, HELIX_LENGTHS): by the length of the run of stacked pairs that a pair starts."""
    helix: Array
    """(E,): over all such runs, with their lengths scored."""
    one: Array
    """(L + 1, W + 1): at [end, n], the n bases before `end` as part of a loop, with exactly one branch."""
    many: Array
    exterior: Array
    """(L + 1,): for each prefix. The inside sums are logarithms, so the RNA's length cannot overflow them."""


@_kernel
def _inner_pairs(first: Array, i: int, j: int, right: int) -> tuple[int, int]:
    """The range of pairs that make an interior loop with (i, j), and leave `right` bases on its 3' side."""
    end = j - 1 - right
    return first[end, end - i], first[end, max(end - i - SIDES, 0)]


@_kernel
def _inside(pairs: _Pairs, weights: Terms, sums: _Sums) -> None:
    starts, first = pairs
    roles, loops, helices = weights
    runs, helix, one, many, exterior = sums
    for j in range(len(exterior) - 1):
        one[j + 1, 1:], many[j + 1, 1:] = one[j, :-1], many[j, :-1]
        endings = 1.0
        for pair in range(first[j, -1], first[j, 0]):
            i, own = starts[pair], roles[pair]
            size = j - i + 1
            loop = own[HAIRPIN] + own[CLOSES_LONG] * one[j, size - 2] + own[CLOSES_MULTI] * many[j, size - 2]
            for right in range(min(SIDES, size - 2)):
                for inner in range(*_inner_pairs(first, i, j, right)):
                    left = starts[inner] - i - 1
                    if left + right:
                        ends = own[_OUTER_ROLE[left, right]] * roles[inner, _INNER_ROLE[left, right]]
                        loop += ends * loops[left, right] * helix[inner]
                        continue
                    for run in range(HELIX_LENGTHS):
                        longer = min(run + 1, HELIX_LENGTHS - 1)
                        runs[pair, longer] += own[PAIRED] * own[STACK] * runs[inner, run]
            runs[pair, 0] = own[PAIRED] * loop
            for run in range(HELIX_LENGTHS):
                helix[pair] += runs[pair, run] * helices[run]

            branch, one_after, many_after = own[BRANCH] * helix[pair], one[j + 1, size:], many[j + 1, size:]
            for n in range(len(one_after)):
                one_after[n] += branch
                many_after[n] += branch * (one[i, n] + many[i, n])
            endings += own[EXTERIOR] * helix[pair] * np.exp(exterior[i] - exterior[j])
        exterior[j + 1] = exterior[j] + np.log(endings)


@_kernel
def _outside(pairs: _Pairs, weights: Terms, sums: _Sums, by: _Sums, counts: Terms) -> None:
    """`_inside` differentiated, step by step in reverse."""
    starts, first = pairs
    roles, loops, helices = weights
    runs, helix, one, many, exterior = sums
    by_runs, by_helix, by_one, by_many, by_exterior = by
    role_counts, loop_counts, helix_counts = counts
    by_exterior[-1] = 1.0
    for j in range(len(exterior) - 2, -1, -1):
        for n in range(1, one.shape[1]):
            by_one[j, n - 1] += by_one[j + 1, n]
            by_many[j, n - 1] += by_many[j + 1, n]
        by_exterior[j] += by_exterior[j + 1] * np.exp(exterior[j] - exterior[j + 1])
        for pair in range(first[j, -1], first[j, 0]):
            i, own, count = starts[pair], roles[pair], role_counts[pair]
            size = j - i + 1
            outermost = own[EXTERIOR] * by_exterior[j + 1] * np.exp(exterior[i] - exterior[j + 1])
            branch, by_branch = own[BRANCH] * helix[pair], 0.0
            by_one_after, by_many_after = by_one[j + 1, size:], by_many[j + 1, size:]
            for n in range(len(by_one_after)):
                by_branch += by_one_after[n] + by_many_after[n] * (one[i, n] + many[i, n])
            for n in range(len(by_one_after)):
                by_one[i, n] += branch * by_many_after[n]
                by_many[i, n] += branch * by_many_after[n]
            count[EXTERIOR], count[BRANCH] = outermost * helix[pair], by_branch * branch
            by_exterior[i] += count[EXTERIOR]
            by_helix[pair] += outermost + by_branch * own[BRANCH]
            for run in range(HELIX_LENGTHS):
                by_runs[pair, run] += by_helix[pair] * helices[run]
                helix_counts[run] += by_helix[pair] * helices[run] * runs[pair, run]
                count[PAIRED] += by_runs[pair, run] * runs[pair, run]

            by_loop = by_runs[pair, 0] * own[PAIRED]
            count[HAIRPIN] = by_loop * own[HAIRPIN]
            count[CLOSES_LONG] = by_loop * own[CLOSES_LONG] * one[j, size - 2]
            count[CLOSES_MULTI] = by_loop * own[CLOSES_MULTI] * many[j, size - 2]
            count[STACK] = count[PAIRED] - by_runs[pair, 0] * runs[pair, 0]
            by_one[j, size - 2] += by_loop * own[CLOSES_LONG]
            by_many[j, size - 2] += by_loop * own[CLOSES_MULTI]
            for right in range(min(SIDES, size - 2)):
                for inner in range(*_inner_pairs(first, i, j, right)):
                    left = starts[inner] - i - 1
                    if left + right:
                        outer_role, inner_role = _OUTER_ROLE[left, right], _INNER_ROLE[left, right]
                        by_inner = by_loop * own[outer_role] * roles[inner, inner_role] * loops[left, right]
                        by_helix[inner] += by_inner
                        share = by_inner * helix[inner]
                        count[outer_role] += share
                        role_counts[inner, inner_role] += share
                        loop_counts[left, right] += share
                        continue
                    for run in range(HELIX_LENGTHS):
                        longer = min(run + 1, HELIX_LENGTHS - 1)
                        by_runs[inner, run] += by_runs[pair, longer] * own[PAIRED] * own[STACK]


def expected_counts(cells: Array, scores: Terms) -> Terms:
    """How often each term is used on average; for the role PAIRED that is the pair's probability.

    `cells` (E, 2) are sorted by j and then by i. Scores that would overflow, as a perfect helix of hundreds
    of pairs does, are tempered until they do not.
    """
    i, j = np.ascontiguousarray(cells.T, np.int64)
    length, widest = j.max(initial=0) + 1, (j - i).max(initial=0) + 1
    listed = np.zeros((length + 1, widest + 1), np.int32)
    listed[j, widest - (j - i)] = 1
    pairs = _Pairs(i, np.ascontiguousarray(listed.cumsum(dtype=np.int32).reshape(listed.shape)[:, ::-1]))
    shapes = (len(i), HELIX_LENGTHS), (len(i),), listed.shape, listed.shape, (length + 1,)

    inside, outside = (_Sums(*(np.zeros(shape) for shape in shapes)) for _ in range(2))
    counts = Terms(*(np.zeros(part.shape) for part in scores))
    weights = Terms(*(np.exp(part, dtype=np.float64, order="C") for part in scores))
    _inside(pairs, weights, inside)
    _outside(pairs, weights, inside, outside, counts)
    if np.isfinite(inside.exterior[-1] + counts.roles.sum()):
        return counts
    if not all(np.isfinite(part).all() for part in scores):
        raise FloatingPointError("the energy model's scores are not finite")
    del inside, outside, counts, weights
    return expected_counts(cells, Terms(*(TEMPERING * part for part in scores)))
