"""E. coli's SSU structure, renumbered to the columns of an alignment that does not contain it."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from Bio.Align import PairwiseAligner
from numpy.typing import NDArray

from knotbench.alignments.alignment import GAP, Codes, spell
from knotbench.alignments.formats import parse_wuss
from knotbench.alignments.rfam import archived_alignments
from knotbench.files import read_rows, write_tsv
from knotbench.structure import Pair, Rna, as_pairs, encode

ECOLI = "00841::Escherichia_coli::J01695"
WORD = 10
RELATIVES = 15
HEADER = ("ecoli_i", "ecoli_j", "col_i", "col_j")


def read_ecoli(archive: Path) -> Rna:
    """From the CRW seed alignments, which give each sequence its own structure."""
    alignment = next(archived_alignments(archive, [ECOLI]))
    row = alignment.codes()[alignment.names.index(ECOLI)]
    position = np.cumsum(row != GAP) - 1
    pairs = as_pairs(position[list(pair)] for pair in parse_wuss(alignment.annotations[f"{ECOLI} SS"]))
    return Rna("E. coli", spell(row[None, row != GAP])[0], pairs)


def _words(bases: NDArray[np.uint8]) -> NDArray[np.int64]:
    return np.convolve(bases, GAP ** np.arange(WORD), "valid")


def renumber(rna: Rna, codes: Codes) -> dict[Pair, Pair]:
    """Each pair's columns, by the vote of the rows most like the RNA. Pairs that none covers are left out."""
    own = np.zeros(GAP**WORD, bool)
    own[_words(encode(rna.sequence))] = True
    shared = [len(np.unique(words[own[words]])) for words in (_words(row[row != GAP]) for row in codes)]
    aligner = PairwiseAligner(match_score=2, mismatch_score=-1, open_gap_score=-8, extend_gap_score=-1)
    aligner.end_gap_score = 0

    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for row in codes[np.argsort(np.negative(shared), kind="stable")[:RELATIVES]]:
        columns = np.flatnonzero(row != GAP)
        for position, other in aligner.align(rna.sequence, spell(row[None, columns])[0])[
            0
        ].indices.T.tolist():
            if position >= 0 and other >= 0:
                votes[position][int(columns[other])] += 1
    column = {position: counter.most_common(1)[0][0] for position, counter in votes.items()}
    return {(i, j): (column[i], column[j]) for i, j in rna.pairs if i in column and j in column}


def save_renumbering(path: Path, columns_of: dict[Pair, Pair]) -> None:
    write_tsv(path, HEADER, ([place + 1 for place in own + columns] for own, columns in columns_of.items()))


def load_renumbering(path: Path) -> dict[Pair, Pair]:
    rows = ([int(row[name]) - 1 for name in HEADER] for row in read_rows(path))
    return {(i, j): (left, right) for i, j, left, right in rows}
