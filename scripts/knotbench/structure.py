"""The one structure type, and the rules of RNA pairing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotbench.errors import UserError

Pair = tuple[int, int]
Pairs = tuple[Pair, ...]
"""A structure: sorted 0-based (i, j) with i < j. Files and messages count from 1."""

MAX_LENGTH = 50_000
MIN_SPAN = 4
"""The least j - i: a hairpin loop has three bases or more."""
BASES = "AUGC"
UNKNOWN = 4
CANONICAL = frozenset({"AU", "UA", "GC", "CG", "GU", "UG"})
CAN_PAIR = np.array([[a + b in CANONICAL for b in BASES + "N"] for a in BASES + "N"])
"""Indexed by two codes from `encode`."""

_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(BASES.encode())] = range(len(BASES))
_SPELLING = str.maketrans("acgutryswkmbdhvnxTX", "ACGUURYSWKMBDHVNNUN")
_NOT_PLAIN = re.compile("[^ACGU]")
_NOT_IUPAC = re.compile("[^ACGURYSWKMBDHVN]")
_AMBIGUOUS = re.compile("[RYSWKMBDHV]")


@dataclass(frozen=True, slots=True)
class Rna:
    """A record. `type` is a broad class such as tRNA; `family` is a finer one, where the data give it."""

    id: str
    sequence: str
    pairs: Pairs = ()
    type: str = ""
    family: str = ""

    @property
    def group(self) -> str:
        """The finest known label of this RNA's relatives."""
        return self.family or self.type


def as_pairs(pairs: Iterable[Iterable[int]]) -> Pairs:
    """Any collection of index pairs as a structure."""
    return tuple(sorted({(int(i), int(j)) if i < j else (int(j), int(i)) for i, j in pairs}))


def clean_sequence(text: str) -> str:
    """Upper-case RNA letters, with T as U and X as N; anything that is not a nucleotide is an error."""
    if not text:
        raise UserError("the sequence is empty")
    if len(text) > MAX_LENGTH:
        raise UserError(f"the sequence is over the limit of {MAX_LENGTH:,} nt")
    sequence = text.translate(_SPELLING)
    if not _NOT_PLAIN.search(sequence):
        return sequence
    if bad := _NOT_IUPAC.search(sequence):
        letter = text[bad.start()]
        hint = "; is this a protein?" if letter.isalpha() else ""
        what = "an alignment gap; remove the gaps" if letter in "-.~" else f"not a nucleotide{hint}"
        raise UserError(f"{letter!r} at position {bad.start() + 1} is {what}")
    ambiguous = [match.start() for match in _AMBIGUOUS.finditer(sequence)]
    if len(ambiguous) > max(len(sequence) / 2, 11):
        raise UserError(f"most letters, from position {ambiguous[0] + 1}, are not bases; is this a protein?")
    return sequence


def has_unknown_bases(sequence: str) -> bool:
    return bool(_NOT_PLAIN.search(sequence))


def unknown_as_n(sequence: str) -> str:
    return _NOT_PLAIN.sub("N", sequence)


def same_sequence(a: str, b: str) -> bool:
    """Equal, except where either has an unknown base."""
    return a == b or (
        len(a) == len(b)
        and all(x == y or x not in BASES or y not in BASES for x, y in zip(a, b, strict=True))
    )


def encode(sequence: str) -> NDArray[np.uint8]:
    """A, U, G, C as 0-3, and any other letter as UNKNOWN."""
    return _CODES[np.frombuffer(sequence.encode("ascii"), np.uint8)]


def canonical_pairs(sequence: str, pairs: Pairs) -> Pairs:
    """The AU, GC and GU pairs that leave room for a loop: the paper's definition of a structure."""
    return tuple((i, j) for i, j in pairs if j - i >= MIN_SPAN and sequence[i] + sequence[j] in CANONICAL)


def check_within(pairs: Pairs, length: int) -> None:
    for i, j in pairs:
        if not 0 <= i < j < length:
            raise UserError(f"pair {i + 1}-{j + 1} does not fit a sequence of {length} nt")


def partners(pairs: Pairs, length: int) -> list[int]:
    """Each base's partner, or -1. A base with two partners is an error."""
    table = [-1] * length
    for pair in pairs:
        for base, partner in (pair, pair[::-1]):
            if table[base] >= 0:
                raise UserError(f"base {base + 1} has two partners, which only the TSV format can hold")
            table[base] = partner
    return table
