"""What training reads from a known structure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotbench.structure import Rna, canonical_pairs

FULL_DENSITY = 0.55
LOSS_FLOOR = 0.03
"""Added to each base's likelihood, so that no one base, such as a wrongly unpaired one, costs much."""


def is_true(rna: Rna, cells: NDArray[Any]) -> NDArray[np.bool_]:
    key = [len(rna.sequence), 1]
    return np.isin(cells @ key, np.array(rna.pairs, np.int64).reshape(-1, 2) @ key)


def completeness(rna: Rna) -> float:
    """A consensus structure that pairs few bases has left helices out, and so says little about folding."""
    density = 2 * len(canonical_pairs(rna.sequence, rna.pairs)) / len(rna.sequence)
    return min(density / FULL_DENSITY + 0.01, 1)
