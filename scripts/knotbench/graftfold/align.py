"""Affine-gap alignment of one query profile to many templates at once.

Templates lie side by side, `LANES` to a block, so that one row of the dynamic programme is a
flat loop that the compiler turns into vector instructions. End gaps are free.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

LANES = 32
UNPAIRED, OPENS, CLOSES = 0, 1, 2
GAP_OPEN_LOOP, GAP_OPEN_HELIX, GAP_EXTEND, CLASH = 22, 34, 1, 6
_FROM_ABOVE, _FROM_LEFT, _EXTENDS_ABOVE, _EXTENDS_LEFT = 1, 2, 4, 8
_SHORT_LIMIT = 30_000
_CLASH_SHIFT = 2


class Templates(NamedTuple):
    """K templates, padded to M bases."""

    bases: Array
    """(K, M) codes."""
    states: Array
    """(K, M): UNPAIRED, OPENS or CLOSES."""
    lengths: Array


@njit(cache=True)
def _fill_row(
    scores: Array,
    bases: Array,
    states: Array,
    opening: Array,
    previous: Array,
    current: Array,
    above: Array,
    left: Array,
    moves: Array,
) -> None:
    cell = previous.dtype.type  # Without the casts numba widens every step to 64 bits.
    a, u, g, c, unknown = scores[0], scores[1], scores[2], scores[3], scores[4]
    unpaired, opens, closes, clash_bit = scores[5], scores[6], scores[7], scores[8]
    for x in range(len(bases)):
        base, state = bases[x], states[x]
        letter = a if base == 0 else unknown
        letter = u if base == 1 else letter
        letter = g if base == 2 else letter
        letter = c if base == 3 else letter
        shape = opens if state & OPENS else unpaired
        shape = closes if state & CLOSES else shape
        match = cell(previous[x] + letter + shape - (CLASH if state & clash_bit else 0))
        open_above, extend_above = cell(previous[x + LANES] - opening[x]), cell(above[x] - GAP_EXTEND)
        open_left, extend_left = cell(current[x] - opening[x]), cell(left[x] - GAP_EXTEND)
        from_above, from_left = max(open_above, extend_above), max(open_left, extend_left)
        best = max(match, from_above)
        moves[x] = (
            np.uint8(_FROM_ABOVE if from_above > match else 0)
            | np.uint8(_FROM_LEFT if from_left > best else 0)
            | np.uint8(_EXTENDS_ABOVE if extend_above > open_above else 0)
            | np.uint8(_EXTENDS_LEFT if extend_left > open_left else 0)
        )
        above[x], left[x + LANES], current[x + LANES] = from_above, from_left, max(best, from_left)


@njit(cache=True)
def _trace(moves: Array, lane: int, row: int, column: int, mapping: Array) -> None:
    gap = 0
    while row >= 0 and column >= 0:
        move = moves[row, column * LANES + lane]
        if gap == 0:
            gap = _FROM_LEFT if move & _FROM_LEFT else move & _FROM_ABOVE
        if gap == _FROM_LEFT:
            gap = gap if move & _EXTENDS_LEFT else 0
            column -= 1
        elif gap == _FROM_ABOVE:
            gap = gap if move & _EXTENDS_ABOVE else 0
            row -= 1
        else:
            mapping[row] = column
            row, column = row - 1, column - 1


@njit(cache=True)
def _align_block(
    profile: Array, letters: Array, flags: Array, lengths: Array, scores: Array, mappings: Array
) -> None:
    rows, size = len(profile), lengths.max() * LANES
    bases, states = np.zeros(size, profile.dtype), np.zeros(size, profile.dtype)
    opening = np.zeros(size, profile.dtype)
    for lane in range(len(lengths)):
        for k in range(lengths[lane]):
            x = k * LANES + lane
            bases[x], states[x] = letters[lane, k], flags[lane, k]
            opening[x] = GAP_OPEN_HELIX if flags[lane, k] & (OPENS | CLOSES) else GAP_OPEN_LOOP
    previous, current = np.zeros(size + LANES, profile.dtype), np.zeros(size + LANES, profile.dtype)
    above = np.full(size, -GAP_OPEN_HELIX, profile.dtype)
    left = np.full(size + LANES, -GAP_OPEN_HELIX, profile.dtype)
    traced = mappings.shape[1] > 0
    moves = np.empty((rows if traced else 1, size), np.uint8)
    end_rows, end_columns = np.full(len(lengths), -1), lengths - 1
    for row in range(rows):
        row_moves = moves[row if traced else 0]
        _fill_row(profile[row], bases, states, opening, previous, current, above, left, row_moves)
        for lane in range(len(lengths)):
            score = current[lengths[lane] * LANES + lane]
            if score > scores[lane]:
                scores[lane], end_rows[lane] = score, row
        previous, current = current, previous
    for lane in range(len(lengths)):
        for k in range(lengths[lane]):
            score = previous[(k + 1) * LANES + lane]
            if score > scores[lane]:
                scores[lane], end_rows[lane], end_columns[lane] = score, rows - 1, k
        if traced:
            _trace(moves, lane, end_rows[lane], end_columns[lane], mappings[lane])


def align(
    codes: Array, profile: Array, templates: Templates, clashes: Array | None = None, *, trace: bool = True
) -> tuple[Array, Array]:
    """Each template's score and, with `trace`, its position (K, L) at each query position; -1 is a gap.

    A row of the `profile` (L, 8) scores a template's A, U, G, C or unknown base, and then its three states.
    `clashes` (K, M) has bit b set where a query base of code b costs CLASH more.
    """
    letters, states, lengths = templates
    flags = states if clashes is None else states | clashes << _CLASH_SHIFT
    scores = np.zeros(len(lengths), np.int64)
    mappings = np.full((len(lengths), len(codes) if trace else 0), -1, np.int32)
    bound = (2 * np.abs(profile).max() + CLASH) * min(len(codes), lengths.max())
    rows = np.column_stack([np.rint(profile), 1 << (codes + _CLASH_SHIFT)])
    rows = rows.astype(np.int16 if bound < _SHORT_LIMIT else np.int32, order="C")
    for first in range(0, len(lengths), LANES):
        block = slice(first, first + LANES)
        _align_block(rows, letters[block], flags[block], lengths[block], scores[block], mappings[block])
    return scores, mappings
