"""Levenshtein similarity, 1 - distance / longer length, as in the paper."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from knotbench.structure import Rna

SIMILAR = 0.7
"""The paper counts the training RNAs that are at least this similar to a test RNA."""
RELATED = 0.8
ROWS_PER_BLOCK = 256


def nearest(queries: Sequence[Rna], library: Sequence[Rna]) -> list[tuple[str, float, int]]:
    """For each query: the most similar library id, its similarity, and how many are SIMILAR."""
    sequences = [rna.sequence for rna in library]
    found = []
    for start in range(0, len(queries), ROWS_PER_BLOCK):
        block = [rna.sequence for rna in queries[start : start + ROWS_PER_BLOCK]]
        for row in process.cdist(
            block, sequences, scorer=Levenshtein.normalized_similarity, dtype=np.float64
        ):
            found.append((library[row.argmax()].id, float(row.max()), int((row >= SIMILAR - 1e-9).sum())))
    return found


def clusters(rnas: Sequence[Rna]) -> dict[str, str]:
    """Each id's cluster: its family if the data name one, else the nearest RELATED leader, longest first."""
    cluster = {rna.id: f"family {rna.family}" for rna in rnas if rna.family}
    names: list[str] = []
    leaders: list[str] = []
    for rna in sorted((rna for rna in rnas if not rna.family), key=lambda rna: (-len(rna.sequence), rna.id)):
        match = process.extractOne(
            rna.sequence, leaders, scorer=Levenshtein.normalized_similarity, score_cutoff=RELATED
        )
        if match is None:
            names.append(f"like {rna.id}")
            leaders.append(rna.sequence)
        cluster[rna.id] = names[-1 if match is None else match[2]]
    return cluster
