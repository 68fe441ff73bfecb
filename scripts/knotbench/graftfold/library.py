"""Known structures laid out for search: flat arrays, and an index of their six-letter words."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from knotbench.errors import UserError
from knotbench.files import load_arrays, save_arrays
from knotbench.graftfold.align import CLOSES, OPENS, UNPAIRED, Templates
from knotbench.structure import UNKNOWN, Rna, encode

LAYOUT = "library/1"
WORD = 6
WORDS = 4**WORD
BAND = 6
"""How far a shared word may lie off the diagonals that join the two sequences' ends."""
LENGTH_PENALTY = 4.0


def _words(codes: NDArray[np.uint8]) -> NDArray[np.int16]:
    """The word that starts at each position; WORDS where it has an unknown base or runs off the end."""
    padded = np.append(codes, [UNKNOWN] * WORD).astype(np.int16)
    letters = [padded[k : k + len(codes)] for k in range(WORD)]
    words = sum(letter << 2 * k for k, letter in enumerate(letters))
    return np.where(np.max(letters, axis=0) == UNKNOWN, np.int16(WORDS), words)


@njit(cache=True)
def _shared_words(
    words: NDArray[np.int16],
    offsets: NDArray[np.int64],
    owners: NDArray[np.int32],
    places: NDArray[np.int32],
    lengths: NDArray[np.int64],
) -> NDArray[np.float64]:
    shared = np.zeros(len(lengths))
    for place, word in enumerate(words):
        if word == WORDS:
            continue
        # A common word says less about kinship than a rare one.
        weight = np.sqrt((offsets[WORDS] / WORDS + 1) / (offsets[word + 1] - offsets[word] + 1))
        for hit in range(offsets[word], offsets[word + 1]):
            shift, surplus = places[hit] - place, lengths[owners[hit]] - len(words)
            shared[owners[hit]] += weight * (min(0, surplus) - BAND <= shift <= max(0, surplus) + BAND)
    return shared


class Library:
    """Templates with distinct sequences. Per-base arrays run end to end, with one spare place after each."""

    def __init__(
        self, ids: list[str], groups: list[str], sequences: list[str], partners: NDArray[np.int32]
    ) -> None:
        self.ids, self.groups, self.sequences, self._partners = ids, np.array(groups), sequences, partners
        self.index_of = {sequence: index for index, sequence in enumerate(sequences)}
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self._starts = np.cumsum(self.lengths + 1) - self.lengths - 1
        self._bases = encode("N".join(sequences) + "N")  # The Ns keep words from spanning two templates.
        owners = np.repeat(np.arange(len(ids), dtype=np.int32), self.lengths + 1)
        places = (np.arange(len(owners)) - self._starts[owners]).astype(np.int32)
        self._states = np.select([partners < 0, partners > places], [UNPAIRED, OPENS], CLOSES).astype(
            np.uint8
        )

        words = _words(self._bases)
        order = np.argsort(words, kind="stable")
        self._offsets = np.searchsorted(words[order], np.arange(WORDS + 1))
        self._owners, self._places = owners[order], places[order]

    @classmethod
    def of(cls, rnas: Iterable[Rna]) -> Library:
        """Of RNAs with one sequence, the first is kept."""
        distinct: dict[str, Rna] = {}
        for rna in rnas:
            distinct.setdefault(rna.sequence, rna)
        if not distinct:
            raise UserError("a template library needs at least one RNA of known structure")
        tables = []
        for rna in distinct.values():
            table = np.full(len(rna.sequence) + 1, -1, np.int32)
            pairs = np.array(rna.pairs, np.int32).reshape(-1, 2)
            table[pairs] = pairs[:, ::-1]
            tables.append(table)
        ids, groups = [rna.id for rna in distinct.values()], [rna.group for rna in distinct.values()]
        return cls(ids, groups, list(distinct), np.concatenate(tables))

    def save(self, path: Path) -> None:
        save_arrays(
            path, LAYOUT, {"partners": self._partners}, [self.ids, self.groups.tolist(), self.sequences]
        )

    @classmethod
    def load(cls, path: Path) -> Library:
        arrays, (ids, groups, sequences) = load_arrays(path, LAYOUT)
        return cls(ids, groups, sequences, arrays["partners"])

    def _padded(self, values: NDArray[Any], chosen: NDArray[np.intp]) -> NDArray[Any]:
        lengths = self.lengths[chosen, None]
        return values[self._starts[chosen, None] + np.minimum(np.arange(lengths.max() + 1), lengths)]

    def templates(self, chosen: NDArray[np.intp]) -> Templates:
        """Each has at least one unpaired N as padding."""
        return Templates(
            self._padded(self._bases, chosen), self._padded(self._states, chosen), self.lengths[chosen]
        )

    def partners(self, chosen: NDArray[np.intp]) -> NDArray[np.int32]:
        """Each base's partner or -1, padded as in `templates`."""
        return self._padded(self._partners, chosen)

    def kinship(self, sequence: str) -> NDArray[np.float64]:
        """For each template, a z-score of the words it shares with the sequence, less a length penalty."""
        length = len(sequence)
        words = _words(encode(sequence))
        shared = _shared_words(words, self._offsets, self._owners, self._places, self.lengths)
        expected = np.minimum(length, self.lengths) * (np.abs(self.lengths - length) + 2 * BAND + 1) / WORDS
        mismatch = np.abs(np.log(self.lengths / length))
        return (shared - expected) / np.sqrt(expected + 1) - LENGTH_PENALTY * mismatch
