"""ViennaRNA's partition function, which several methods share."""

from typing import Any

import RNA

from knotbench.sparse import Sparse
from knotbench.structure import BASES

PROBABILITY_FLOOR = 1e-4
MAX_LENGTH = 5_000


def fold_compound(sequence: str, model: Any = None) -> Any:
    """ViennaRNA's view of a sequence. IUPAC letters become N, which it never pairs."""
    return RNA.fold_compound("".join(base if base in BASES else "N" for base in sequence), model)


def pair_probabilities(sequence: str) -> Sparse:
    """McCaskill probabilities under the default model, down to PROBABILITY_FLOOR."""
    compound = fold_compound(sequence)
    compound.exp_params_rescale(compound.mfe()[1])  # Keeps long sequences from overflowing.
    compound.pf()
    entries = [entry for entry in compound.plist_from_probs(PROBABILITY_FLOOR) if entry.i > 0]
    return Sparse.of([(entry.i - 1, entry.j - 1) for entry in entries], [entry.p for entry in entries])
