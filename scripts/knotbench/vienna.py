"""ViennaRNA's folding and partition function, which several methods share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import RNA

from knotbench.formats.dotbracket import parse_brackets
from knotbench.sparse import Sparse
from knotbench.structure import Pairs, unknown_as_n

PROBABILITY_FLOOR = 1e-4
MAX_LENGTH = 5_000


def fold_compound(sequence: str, model: Any = None) -> Any:
    """ViennaRNA's view of a sequence. IUPAC letters become N, which it never pairs."""
    return RNA.fold_compound(unknown_as_n(sequence), model)


@contextmanager
def energy_model(parameters: str, dangles: int, lonely_pairs: bool) -> Iterator[Any]:
    """Model details to fold with. ViennaRNA's energy tables are global, so they are put back afterwards."""
    if parameters == "turner1999":
        RNA.params_load_RNA_Turner1999()
    try:
        yield RNA.md(dangles=dangles, noLP=int(not lonely_pairs))
    finally:
        if parameters == "turner1999":
            RNA.params_load_RNA_Turner2004()


def minimum_energy_pairs(sequence: str, model: Any = None) -> Pairs:
    return parse_brackets(fold_compound(sequence, model).mfe()[0])


def pair_probabilities(sequence: str) -> Sparse:
    """McCaskill probabilities under the default model."""
    return probabilities_of(fold_compound(sequence))


def probabilities_of(compound: Any) -> Sparse:
    """Down to PROBABILITY_FLOOR."""
    compound.exp_params_rescale(compound.mfe()[1])  # Keeps long sequences from overflowing.
    compound.pf()
    entries = [entry for entry in compound.plist_from_probs(PROBABILITY_FLOOR) if entry.i > 0]
    return Sparse.of([(entry.i - 1, entry.j - 1) for entry in entries], [entry.p for entry in entries])
