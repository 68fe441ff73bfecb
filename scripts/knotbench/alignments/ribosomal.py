"""The paper's harder question, put to whole rRNAs: which pairs stand out among all column pairs?"""

import time
from pathlib import Path

import numpy as np

from knotbench.alignments.alignment import Codes, Float32s
from knotbench.alignments.column_nets import score_all_pairs
from knotbench.alignments.methods import COUNT_SCORES, METHODS, Query
from knotbench.alignments.model import Model
from knotbench.alignments.rfam import load_alignments
from knotbench.alignments.settings import GREENGENES, ribosomal_families, titled
from knotbench.alignments.thresholds import Separation
from knotbench.formats.tabular import read_records
from knotbench.tables.table import Cell, Table, save_tables

SCANNERS = {"covnet": "no rRNA in training", "composite": "trained on Greengenes SSU", "mi": ""}
FALSE_PERCENTS = (0.098, 0.009, 0.001)


def scan(name: str, codes: Codes, model: Model) -> Float32s:
    """A score in every cell i < j. Covnet gives zero to all but its candidates."""
    if name in COUNT_SCORES:
        return score_all_pairs(codes, COUNT_SCORES[name](model, len(codes)))
    cells, values = METHODS[name].score(Query(codes), model)
    scores = np.zeros((codes.shape[1],) * 2, np.float32)
    scores[*cells.T] = values
    return scores


def recovery(model: Path, alignments: Path, references: Path, table: Path) -> None:
    loaded = Model.load(model)
    names = ribosomal_families(loaded.synthetic)
    codes, rnas = load_alignments(alignments), {rna.id: rna for rna in read_records(references)}
    scan("covnet", codes[names.bacterial_ssu][:, :100], loaded)  # Loads the code, which is not to be timed.
    rows: list[dict[str, Cell]] = []
    for key in (names.bacterial_ssu, names.lsu, GREENGENES):
        for name, note in SCANNERS.items():
            start = time.process_time()
            scores = scan(name, codes[key], loaded)
            seconds = time.process_time() - start
            separation = Separation.of_matrix(scores, rnas[key].pairs)
            row: dict[str, Cell] = {"alignment": key, "method": name, "sequences": len(codes[key])}
            row |= {"pairs": len(separation.paired), "non_pairs": len(separation.unpaired)}
            for percent in FALSE_PERCENTS:
                found = separation.recovered_percent(separation.threshold_at(percent))
                row[f"recovered_at_{percent}"] = round(found, 1)
            rows.append(row | {"cpu_seconds": round(seconds, 2), "note": note})
    notes = [
        "Percent of the reference pairs that score above all but the given percent of other column pairs. "
        "The references leave out rRNA's pseudoknots, so a true one counts as a false positive."
    ]
    save_tables(
        table, [Table("ribosomal", titled("Pairs recovered on whole rRNAs", loaded.synthetic), rows, notes)]
    )
