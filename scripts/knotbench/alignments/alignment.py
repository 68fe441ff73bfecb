"""A multiple alignment as a matrix of symbol codes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from knotbench.structure import BASES, UNKNOWN, encode

Codes = NDArray[np.uint8]
"""(sequences, columns): the codes of `structure.encode`, and GAP."""
Indices = NDArray[np.intp]
Float32s = NDArray[np.float32]

SYMBOLS = BASES + "N-"
GAP = UNKNOWN + 1
GAP_MARKS = "-.~"

_CODES = encode(bytes(range(128)).decode().upper().replace("T", "U"))
_CODES[list(GAP_MARKS.encode())] = GAP
_LETTERS = np.frombuffer(SYMBOLS.encode(), np.uint8)


@dataclass(frozen=True, eq=False)
class Alignment:
    """Named rows of equal length, spelt as in their file, and a Stockholm file's annotations.

    An annotation's key is its tag (`ID`, `SS_cons`), after the sequence's name if it has one (`seq1 SS`).
    """

    names: tuple[str, ...]
    rows: tuple[str, ...]
    annotations: Mapping[str, str] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def codes(self) -> Codes:
        return _CODES[np.frombuffer("".join(self.rows).encode("ascii"), np.uint8)].reshape(-1, self.width)


def spell(codes: Codes) -> list[str]:
    """Each row in SYMBOLS."""
    return [row.tobytes().decode() for row in _LETTERS[codes]]


def occupied_columns(codes: Codes) -> Indices:
    """The columns in which at least half of the sequences have a base."""
    return np.flatnonzero(2 * (codes != GAP).sum(axis=0) >= len(codes))


def consensus_sequence(codes: Codes) -> str:
    """The commonest base of each occupied column, and a gap in the others."""
    commonest = np.argmax([(codes == symbol).sum(axis=0) for symbol in range(GAP)], axis=0)
    consensus = np.full(codes.shape[1], GAP, np.uint8)
    occupied = occupied_columns(codes)
    consensus[occupied] = commonest[occupied]
    return spell(consensus[None])[0]
