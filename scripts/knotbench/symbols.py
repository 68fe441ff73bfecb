"""The seven dot-bracket symbols that 2dRNA and DMfold tag bases with."""

import numpy as np
from numpy.typing import NDArray

from knotbench.knots import levels
from knotbench.structure import Rna, canonical_pairs

SYMBOLS = "([{.}])"
UNPAIRED = SYMBOLS.index(".")


def closing_symbol(opening: int) -> int:
    return len(SYMBOLS) - 1 - opening


def symbol_labels(rna: Rna) -> NDArray[np.int64]:
    """An index into SYMBOLS per base. Levels beyond the third share its brackets."""
    labels = np.full(len(rna.sequence), UNPAIRED, np.int64)
    for level, pairs in enumerate(levels(canonical_pairs(rna.sequence, rna.pairs))):
        opening = min(level, UNPAIRED - 1)
        i, j = np.array(pairs).T
        labels[i], labels[j] = opening, closing_symbol(opening)
    return labels
