"""How many true pairs a score recovers at a given rate of false positives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotbench.alignments.alignment import Float32s
from knotbench.sparse import Sparse
from knotbench.structure import Pairs


@dataclass(frozen=True)
class Separation:
    """The scores of true pairs and, sorted, of other column pairs. A score passes if above the threshold."""

    paired: NDArray[Any]
    unpaired: NDArray[Any]

    @classmethod
    def of_matrix(cls, scores: Float32s, pairs: Pairs) -> Separation:
        """Over every cell i < j."""
        cells = tuple(Sparse.certain(pairs).cells.T)
        others = ~np.tri(len(scores), dtype=bool)
        others[cells] = False
        unpaired = scores[others]
        unpaired.sort()
        return cls(scores[cells], unpaired)

    def threshold_at(self, percent: float) -> float:
        """The lowest that lets no more than this share of false positives pass."""
        allowed = int(len(self.unpaired) * percent / 100)
        return float(self.unpaired[-1 - allowed])

    def false_percent(self, threshold: float) -> float:
        return 100 * float(np.mean(self.unpaired > threshold))

    def recovered_percent(self, threshold: float) -> float:
        return 100 * float(np.mean(self.paired > threshold))
