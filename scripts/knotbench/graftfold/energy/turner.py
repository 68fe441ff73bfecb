"""Turner's 2004 energies as scores for the partition function, and the pair probabilities that they give."""

from functools import cache

import numpy as np

from knotbench.baselines.turner import LETTERS, MAX_LOOP, PAIR_TYPE, energies, special_hairpins
from knotbench.graftfold.energy import partition as role
from knotbench.graftfold.energy.partition import HELIX_LENGTHS, SIDES, SMALL, Array, Terms, expected_counts
from knotbench.sparse import Sparse
from knotbench.structure import BASES, CAN_PAIR, MIN_SPAN, UNKNOWN, encode

THERMAL_ENERGY = 61.63
"""RT at 37 degrees Celsius, in the tables' 0.01 kcal/mol."""
SOFTENING = 0.7
"""Scaling the energies down allows for their errors, and leaves more of the true pairs among the likely."""
LONGEST_SPAN = 600
PROBABILITY_FLOOR = 1e-4
LONG_LOOP_ENERGY = 1_000
"""Turner's rules have no loop beyond a fixed size. At this cost one is rare, but training can favour it."""
_LETTER_OF_CODE = np.array([LETTERS.index(base) for base in BASES + "N"])
_FIRST_WEAK_TYPE = 2


def stackable_pairs(codes: Array) -> Array:
    """The canonical pairs that have a canonical neighbour to stack on, sorted by j and then by i."""
    spans = np.arange(min(len(codes), LONGEST_SPAN), MIN_SPAN - 1, -1)
    starts = np.arange(len(codes))[:, None] - spans
    canonical = np.pad(CAN_PAIR[codes[starts], codes[:, None]] & (starts >= 0), ((1, 1), (2, 2)))
    j, column = np.nonzero(canonical[1:-1, 2:-2] & (canonical[:-2, 4:] | canonical[2:, :-4]))
    return np.stack([j - spans[column], j], axis=1)


@cache
def _special_hairpins() -> dict[bytes, int]:
    return {encode(loop).tobytes(): energy for loop, energy in special_hairpins().items()}


@cache
def _loop_energies() -> Array:
    tables, (left, right) = energies(), np.indices((SIDES, SIDES))
    lopsided = np.minimum(tables.asymmetry * abs(left - right), tables.max_asymmetry)
    by_size = np.where(left * right, tables.internal[left + right] + lopsided, tables.bulge[left + right])
    by_size[:SMALL, :SMALL] = 0  # A small loop's whole energy is its closing pair's.
    return by_size


def _hairpin_energies(codes: Array, i: Array, j: Array, mismatch: Array, weak_end: Array) -> Array:
    tables, size, special = energies(), j - i - 1, _special_hairpins()
    beyond_table = tables.log_extrapolation * np.log(np.maximum(size / MAX_LOOP, 1))
    energy = (
        tables.hairpin[np.minimum(size, MAX_LOOP)] + beyond_table + np.where(size > 3, mismatch, weak_end)
    )
    for pair in np.flatnonzero(size <= 6).tolist():
        energy[pair] = special.get(codes[i[pair] : j[pair] + 1].tobytes(), energy[pair])
    return energy


def turner_scores(codes: Array, cells: Array) -> Terms:
    """As ViennaRNA's default model, but for three things: a 2x3 loop counts as a wide one, the ends of a 1xn
    loop as a bulge's, and an RNA as flanked by Ns."""
    tables, (i, j) = energies(), cells.T
    letters = _LETTER_OF_CODE[np.append(codes, UNKNOWN)]
    five, three = [letters[i + step] for step in range(4)], [letters[j - step] for step in range(4)]
    before, after = letters[i - 1], letters[j + 1]
    # A pair's type is read from within the loop, so that of an inner pair is read backwards.
    closing, enclosed = PAIR_TYPE[five[0], three[0]], PAIR_TYPE[three[0], five[0]]
    weak_end = tables.terminal_au * (closing >= _FIRST_WEAK_TYPE)

    energy = np.zeros((role.ROLES, len(cells)), np.float32)
    energy[role.HAIRPIN] = _hairpin_energies(
        codes, i, j, tables.mismatch_hairpin[closing, five[1], three[1]], weak_end
    )
    energy[role.EXTERIOR] = tables.mismatch_multi[closing, before, after] + weak_end
    energy[role.BRANCH] = energy[role.EXTERIOR] + tables.multi_branch
    closing_end = tables.mismatch_multi[enclosed, three[1], five[1]] + weak_end
    energy[role.CLOSES_MULTI] = closing_end + tables.multi_branch + tables.multi_closing
    energy[role.CLOSES_LONG] = closing_end + LONG_LOOP_ENERGY
    energy[role.CLOSES_WIDE] = tables.mismatch_internal[closing, five[1], three[1]]
    energy[role.IN_WIDE] = tables.mismatch_internal[enclosed, after, before]
    energy[role.CLOSES_NARROW] = energy[role.IN_NARROW] = weak_end

    small = energy[role.STACK :].reshape(SMALL, SMALL, len(cells))
    inner = PAIR_TYPE[np.array(three[1:]), np.array(five[1:])[:, None]]
    small[0, 0] = tables.stack[closing, inner[0, 0]]
    for sides in ((0, 1), (1, 0)):
        small[sides] = tables.bulge[1] + tables.stack[closing, inner[sides]]
    for sides in ((0, 2), (2, 0)):
        small[sides] = tables.bulge[2] + weak_end + tables.terminal_au * (inner[sides] >= _FIRST_WEAK_TYPE)
    small[1, 1] = tables.int11[closing, inner[1, 1], five[1], three[1]]
    small[1, 2] = tables.int21[closing, inner[1, 2], five[1], three[2], three[1]]
    small[2, 1] = tables.int21[inner[2, 1], closing, three[1], five[1], five[2]]
    small[2, 2] = tables.int22[closing, inner[2, 2], five[1], five[2], three[2], three[1]]
    parts = energy.T, _loop_energies(), np.zeros(HELIX_LENGTHS)
    return Terms(*((part / -THERMAL_ENERGY).astype(np.float32, order="C") for part in parts))


def turner_probabilities(sequence: str, softening: float = SOFTENING) -> Sparse:
    """Down to PROBABILITY_FLOOR, in the order that the partition function needs."""
    codes = encode(sequence)
    cells = stackable_pairs(codes)
    scores = Terms(*(softening * part for part in turner_scores(codes, cells)))
    probabilities = Sparse.of(cells, expected_counts(cells, scores).roles[:, role.PAIRED])
    return probabilities.where(probabilities.values >= PROBABILITY_FLOOR)
