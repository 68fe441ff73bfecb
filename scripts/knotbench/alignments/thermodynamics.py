"""What ViennaRNA makes of an alignment. It is given the occupied columns; results are in all columns."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import RNA

from knotbench import sparse, vienna
from knotbench.alignments.alignment import GAP, Codes, occupied_columns, spell
from knotbench.alignments.features import Thermodynamics
from knotbench.formats.dotbracket import parse_brackets
from knotbench.sparse import Sparse
from knotbench.structure import Pairs

REPRESENTATIVES = 4


class Timed(NamedTuple):
    """With the CPU seconds that each part took."""

    thermodynamics: Thermodynamics
    seconds: Sequence[float]


def _in_columns(found: Sparse, columns: np.ndarray) -> Sparse:
    return Sparse.of(columns[found.cells], found.values)


def alifold_structure(codes: Codes) -> Sparse:
    """RNAalifold with no options."""
    columns = occupied_columns(codes)
    brackets, _ = RNA.fold_compound(spell(codes[:, columns])).mfe()
    return _in_columns(Sparse.certain(parse_brackets(brackets)), columns)


def ribosum_compound(rows: list[str]) -> RNA.fold_compound:
    """`RNAalifold --ribosum_scoring --cfactor 0.6 --nfactor 0.5`."""
    return RNA.fold_compound(rows, RNA.md(ribo=1, cv_fact=0.6, nc_fact=0.5))


def alifold_probabilities(codes: Codes) -> Sparse:
    columns = occupied_columns(codes)
    return _in_columns(vienna.probabilities_of(ribosum_compound(spell(codes[:, columns]))), columns)


def most_accurate(probabilities: Sparse, gamma: float) -> Pairs:
    """`RNAalifold --MEA=gamma`, from its probabilities."""
    if not len(probabilities.values):
        return ()
    cells, values = (probabilities.cells + 1).tolist(), probabilities.values.tolist()
    entries = [
        RNA.ep(i, j, value, RNA.PLIST_TYPE_BASEPAIR) for (i, j), value in zip(cells, values, strict=True)
    ]
    return parse_brackets(RNA.MEA_from_plist(entries, "N" * (int(probabilities.cells.max()) + 1), gamma)[0])


def representatives(codes: Codes) -> list[int]:
    """The fullest row, then each time the one farthest from those chosen, gaps counting against it."""
    filled = codes != GAP
    gaps = (~filled).sum(axis=1)
    chosen, usable = [int(gaps.argmin())], filled.any(axis=1)
    while len(chosen) < min(REPRESENTATIVES, usable.sum()):
        distance = np.min([((codes != codes[row]) & filled).sum(axis=1) for row in chosen], axis=0)
        merit = np.where(usable, distance - gaps, -np.inf)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return chosen


def single_probabilities(codes: Codes) -> Sparse:
    """The mean pair probabilities of a few unlike sequences, each folded alone."""
    columns = occupied_columns(codes)
    core = codes[:, columns]
    folded = []
    for row in core[representatives(core)]:
        (sequence,) = spell(row[None, row != GAP])
        folded.append(_in_columns(vienna.pair_probabilities(sequence), columns[row != GAP]))
    return sparse.mean(folded)


def fold(codes: Codes) -> Timed:
    parts, seconds = [], []
    for compute in (alifold_probabilities, single_probabilities):
        start = time.process_time()
        parts.append(compute(codes))
        seconds.append(time.process_time() - start)
    return Timed(Thermodynamics(*parts), seconds)


def save_folded(path: Path, folded: Mapping[str, Timed]) -> None:
    matrices = {
        f"{name} {part}": matrix
        for name, one in folded.items()
        for part, matrix in one.thermodynamics._asdict().items()
    }
    sparse.save_sparse(path, matrices, {name: one.seconds for name, one in folded.items()})


def load_folded(paths: Sequence[Path]) -> dict[str, Timed]:
    return {
        name: Timed(Thermodynamics(*(matrices[f"{name} {part}"] for part in Thermodynamics._fields)), seconds)
        for matrices, times in map(sparse.load_sparse, paths)
        for name, seconds in times.items()
    }
