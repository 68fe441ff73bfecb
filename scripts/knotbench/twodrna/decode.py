"""2dRNA's decoder, kept apart from the network so that averaging folds needs no torch."""

from knotbench.decoders import canonical_only, greedy
from knotbench.sparse import Sparse
from knotbench.structure import Pairs

LONGEST_RNA = 5_000
"""The most that `max_length` can be: memory grows with the square of the length."""
PROBABILITY_FLOOR = 0.01
"""A fold stores no probability below this, which moves the mean over folds by less than it."""


def decode(sequence: str, probabilities: Sparse, cutoff: float) -> Pairs:
    return greedy(canonical_only(sequence, probabilities), cutoff)
