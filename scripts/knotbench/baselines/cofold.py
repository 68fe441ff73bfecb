"""CoFold (Proctor and Meyer 2013): minimum free energy folding that weakens loops closed from afar.

Like the real program it has no exterior loop: the answer is the best multiloop segment over the whole
sequence, whose ends wrap round. Its multiloop mismatch table is turned round, as in ViennaRNA 2.0.
Ties go to the first candidate found.
"""

import numpy as np
from numba import njit

from knotbench.baselines.turner import (
    INFINITE,
    LETTERS,
    MAX_LOOP,
    PAIR_TYPE,
    Energies,
    Table,
    energies,
    special_hairpins,
)
from knotbench.structure import MIN_SPAN, Pairs, as_pairs

FIRST_WEAK_TYPE = 2  # Pair types from here on pay the terminal AU penalty.
# How a cell got its best energy. A positive value is an inner pair.
SPLIT = 0
HAIRPIN = BRANCH = -1
DROP_FIRST, DROP_LAST = -2, -3


@njit(cache=True, inline="always")
def _scaled(energy: int, gamma: float) -> int:
    return int(gamma * energy) if energy <= 0 else int((2 - gamma) * energy)


@njit(cache=True)
def _hairpin(e: Energies, s: Table, special: Table, i: int, j: int) -> int:
    size, kind = j - i - 1, PAIR_TYPE[s[i], s[j]]
    if size < special.shape[1] and special[i, size] < INFINITE:
        return special[i, size]
    energy = e.hairpin[min(size, MAX_LOOP)]
    if size > MAX_LOOP:
        energy += int(e.log_extrapolation * np.log(size / MAX_LOOP))
    if size == 3:
        return energy + e.terminal_au * (kind >= FIRST_WEAK_TYPE)
    return energy + e.mismatch_hairpin[kind, s[i + 1], s[j - 1]]


@njit(cache=True)
def _best_internal(e: Energies, s: Table, closed: Table, i: int, j: int, gamma: float) -> tuple[int, int]:
    """The best stack, bulge or internal loop under (i, j), and its inner pair as p * length + q."""
    best, choice = INFINITE, 0
    outer, a, b = PAIR_TYPE[s[i], s[j]], s[i + 1], s[j - 1]
    for p in range(i + 1, min(i + MAX_LOOP + 2, j - MIN_SPAN)):
        left = p - i - 1
        for q in range(max(p + MIN_SPAN, j - 1 - MAX_LOOP + left), j):
            if closed[p, q] >= INFINITE:
                continue
            right, inner, c, d = j - q - 1, PAIR_TYPE[s[q], s[p]], s[p - 1], s[q + 1]
            short, long = min(left, right), max(left, right)
            if long == 0:
                energy = e.stack[outer, inner]
            elif short == 0:
                ends = e.terminal_au * (int(outer >= FIRST_WEAK_TYPE) + int(inner >= FIRST_WEAK_TYPE))
                energy = e.bulge[long] + (e.stack[outer, inner] if long == 1 else ends)
            elif long == 1:
                energy = e.int11[outer, inner, a, b]
            elif long == 2 and short == 1:
                energy = e.int21[outer, inner, a, d, b] if left == 1 else e.int21[inner, outer, d, a, c]
            elif long == 2:
                energy = e.int22[outer, inner, a, c, d, b]
            else:
                energy = e.internal[left + right] + min(e.max_asymmetry, (long - short) * e.asymmetry)
                if short == 1:
                    energy += e.mismatch_internal_1n[outer, a, b] + e.mismatch_internal_1n[inner, d, c]
                elif long == 3 and short == 2:
                    energy += e.mismatch_internal_23[outer, a, b] + e.mismatch_internal_23[inner, d, c]
                else:
                    energy += e.mismatch_internal[outer, a, b] + e.mismatch_internal[inner, d, c]
            total = _scaled(energy, gamma) + closed[p, q]
            if total < best:
                best, choice = total, p * len(s) + q
    return best, choice


@njit(cache=True)
def _branch(e: Energies, s: Table, i: int, j: int, before: int, after: int) -> int:
    """The multiloop term of a stem whose pair reads (i, j) from inside the loop."""
    turned = PAIR_TYPE[s[j], s[i]]
    return (
        e.multi_branch + e.mismatch_multi[turned, after, before] + e.terminal_au * (turned >= FIRST_WEAK_TYPE)
    )


@njit(cache=True)
def _fill(e: Energies, s: Table, special: Table, alpha: float, tau: float) -> tuple[int, Table, Table, Table]:
    """The best energy, and the choices for pairs, for segments, and of splits into two segments."""
    n = len(s)
    closed = np.full((n, n), INFINITE, np.int32)
    segment, segment_by_end, two_segments = closed.copy(), closed.copy(), closed.copy()
    pair_choice, segment_choice, split_choice = np.zeros((3, n, n), np.int32)
    for i in range(n - MIN_SPAN - 1, -1, -1):
        for j in range(i + MIN_SPAN, n):
            best, choice = INFINITE, BRANCH
            if PAIR_TYPE[s[i], s[j]] >= 0:
                gamma = alpha * np.exp(-(j - i) / tau) + 1 - alpha
                best, pair_choice[i, j] = _scaled(_hairpin(e, s, special, i, j), gamma), HAIRPIN
                internal, inner = _best_internal(e, s, closed, i, j, gamma)
                if internal < best:
                    best, pair_choice[i, j] = internal, inner
                closing = _scaled(e.multi_closing + _branch(e, s, j, i, s[j - 1], s[i + 1]), gamma)
                if closing + two_segments[i + 1, j - 1] < best:
                    best, pair_choice[i, j] = closing + two_segments[i + 1, j - 1], SPLIT
                closed[i, j] = best
                best += _branch(e, s, i, j, s[i - 1], s[(j + 1) % n])
            if segment[i + 1, j] < best:
                best, choice = segment[i + 1, j], DROP_FIRST
            if segment[i, j - 1] < best:
                best, choice = segment[i, j - 1], DROP_LAST
            for k in range(i + MIN_SPAN, j - MIN_SPAN):
                total = segment[i, k] + segment_by_end[j, k + 1]
                if total < two_segments[i, j]:
                    two_segments[i, j], split_choice[i, j] = total, k
            if two_segments[i, j] < best:
                best, choice = two_segments[i, j], SPLIT
            segment[i, j] = segment_by_end[j, i] = best
            segment_choice[i, j] = choice
    return segment[0, n - 1], pair_choice, segment_choice, split_choice


def fold(sequence: str, alpha: float, tau: float) -> Pairs:
    n = len(sequence)
    codes = np.array([max(LETTERS.find(base), 0) for base in sequence], np.int32)
    known = special_hairpins()
    special = [[known.get(sequence[i : i + size + 2], INFINITE) for size in range(7)] for i in range(n)]
    energy, pair_choice, segment_choice, split_choice = _fill(
        energies(), codes, np.array(special, np.int32), float(alpha), float(tau)
    )

    pairs = []
    segments = [(0, n - 1)] if energy < INFINITE // 2 else []

    def split(i: int, j: int) -> None:
        segments.extend([(i, split_choice[i, j]), (split_choice[i, j] + 1, j)])

    while segments:
        i, j = segments.pop()
        if segment_choice[i, j] == DROP_FIRST:
            segments.append((i + 1, j))
        elif segment_choice[i, j] == DROP_LAST:
            segments.append((i, j - 1))
        elif segment_choice[i, j] == SPLIT:
            split(i, j)
        else:
            while pair_choice[i, j] > 0:
                pairs.append((i, j))
                i, j = divmod(pair_choice[i, j], n)
            pairs.append((i, j))
            if pair_choice[i, j] == SPLIT:
                split(i + 1, j - 1)
    return as_pairs(pairs)
