"""RNAs as 2dRNA's input and targets, and its output as sparse probabilities."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from knotbench.sparse import Sparse
from knotbench.structure import BASES, Rna, canonical_pairs, partners
from knotbench.symbols import symbol_labels
from knotbench.training.lstm import one_hot
from knotbench.twodrna.decode import PROBABILITY_FLOOR

MIN_LENGTH = 32  # Four poolings must leave 2 x 2 cells for the norm.


def bases_of(sequence: str) -> Tensor:
    return one_hot(sequence.ljust(MIN_LENGTH, "N"))


class Example(NamedTuple):
    bases: Tensor
    symbols: Tensor
    partners: Tensor

    @classmethod
    def of(cls, rna: Rna) -> "Example":
        rna = Rna(rna.id, rna.sequence.ljust(MIN_LENGTH, "N"), rna.pairs)
        partner = partners(canonical_pairs(rna.sequence, rna.pairs), len(rna.sequence))
        return cls(one_hot(rna.sequence), torch.from_numpy(symbol_labels(rna)), torch.tensor(partner))


def padded_bases(rows: Sequence[Tensor], slots: int, size: int) -> tuple[Tensor, Tensor]:
    """Bases (slots, size, 4), and the length of each row."""
    bases, lengths = torch.zeros(slots, size, len(BASES)), [len(row) for row in rows]
    for slot, row in enumerate(rows):
        bases[slot, : len(row)] = row
    return bases, torch.tensor(lengths + [0] * (slots - len(rows)))


class Batch(NamedTuple):
    """Examples padded to one size. A target is -1 where there is no base."""

    bases: Tensor
    lengths: Tensor
    symbols: Tensor
    partners: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], slots: int, size: int) -> "Batch":
        symbols, partner = torch.full((2, slots, size), -1)
        for slot, example in enumerate(examples):
            symbols[slot, : len(example.bases)] = example.symbols
            partner[slot, : len(example.bases)] = example.partners
        return cls(*padded_bases([example.bases for example in examples], slots, size), symbols, partner)


def sparse_pairs(probabilities: NDArray[Any], length: int) -> Sparse:
    """Of a map whose top left corner is an RNA's."""
    return Sparse.from_dense(np.triu(probabilities[:length, :length], 1), PROBABILITY_FLOOR)
