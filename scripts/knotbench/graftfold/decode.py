"""From pair probabilities to a structure, with a cut-off that follows the prediction's own confidence."""

import numpy as np

from knotbench.decoders import nested_then_knots
from knotbench.sparse import Sparse
from knotbench.structure import Pairs

CUTOFF_PER_F1 = 0.46
"""A pair raises the expected F1 if its probability is over half of that F1; a little less validated best."""
LOWEST_CUTOFF, LOWEST_KNOT_CUTOFF = 0.1, 0.3


def expected_f1(probabilities: Sparse) -> float:
    """The best F1 to expect from the k most probable pairs, for any k, if the probabilities are right."""
    found = np.cumsum(np.sort(probabilities.values)[::-1], dtype=np.float64)
    return float((2 * found / (np.arange(len(found)) + 1 + probabilities.values.sum())).max(initial=0))


def decode(probabilities: Sparse) -> Pairs:
    cutoff = max(CUTOFF_PER_F1 * expected_f1(probabilities), LOWEST_CUTOFF)
    return nested_then_knots(probabilities, cutoff, max(cutoff, LOWEST_KNOT_CUTOFF))
