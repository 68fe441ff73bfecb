"""What the scoring and table rules run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from knotbench import scoring as scorer
from knotbench import similarity
from knotbench.files import read_json, read_rows, write_tsv
from knotbench.formats.tabular import read_predictions, read_records
from knotbench.pipeline.comparison import Comparison, Scoring
from knotbench.scoring import Convention
from knotbench.structure import Pairs, Rna
from knotbench.tables.comparison import Row, Tabulator
from knotbench.tables.results import Results, pooled
from knotbench.tables.table import Table, save_tables


def _by_id(path: Path, rnas: list[Rna]) -> list[dict[str, str]]:
    rows = {row["id"]: row for row in read_rows(path)}
    return [rows[rna.id] for rna in rnas]


def clusters(records: Path, output: Path) -> None:
    write_tsv(output, ("id", "cluster"), similarity.clusters(read_records(records)).items())


def audit(reference: Path, training: Path, output: Path) -> None:
    rnas = read_records(reference)
    found = similarity.nearest(rnas, read_records(training))
    rows = ((rna.id, *nearest) for rna, nearest in zip(rnas, found, strict=True))
    write_tsv(output, ("id", "nearest", "similarity", "similar"), rows)


def _all_counts(rna: Rna, predicted: Pairs, failed: bool, convention: Convention) -> list[scorer.Counts]:
    reference, length = convention.reference_pairs(rna), len(rna.sequence)
    counts = scorer.count_pairs(reference, predicted, length, convention.slippage)
    if failed and not reference:
        counts = counts._replace(fn=1)  # A failure scores 0 even where there was nothing to find.
    return [counts, *(scorer.count_knots(reference, predicted, length, every) for every in (False, True))]


def score(
    methods: list[str],
    convention: Convention,
    reference: Path,
    clusters: Path,
    predictions: list[Path],
    costs: list[Path],
    audits: list[Path],
    results: Path,
    per_rna: Path,
) -> None:
    """`predictions`, `costs` and, if there is a training set, `audits` are in the order of `methods`."""
    rnas = read_records(reference)

    rows_of = {path: _by_id(path, rnas) for path in {*costs, *audits}}  # Methods share an audit.

    def column(paths: list[Path], name: str) -> np.ndarray:
        return np.array([[float(row[name] or "nan") for row in rows_of[path]] for path in paths]).T

    failed = column(costs, "failed") > 0
    counts = np.zeros((3, len(rnas), len(methods), len(scorer.Counts._fields)), np.int64)
    for m, path in enumerate(predictions):
        predicted = read_predictions(path)
        for k, rna in enumerate(rnas):
            counts[:, k, m] = _all_counts(rna, predicted[rna.id], failed[k, m], convention)
    scored = Results(
        methods,
        ids=np.array([rna.id for rna in rnas]),
        types=np.array([rna.type for rna in rnas]),
        groups=np.array([rna.group for rna in rnas]),
        clusters=np.array([row["cluster"] for row in _by_id(clusters, rnas)]),
        lengths=np.array([len(rna.sequence) for rna in rnas]),
        counts=counts[0],
        knots=counts[1],
        crossing=counts[2],
        seconds=column(costs, "cpu_seconds"),
        failed=failed,
        nearest=column(audits, "similarity") if audits else np.full(failed.shape, np.nan),
        similar=column(audits, "similar").astype(int) if audits else np.zeros(failed.shape, int),
    )
    scored.save(results)
    scored.write_per_rna(per_rna)


def load_results(comparisons: list[Comparison], paths: list[Path]) -> dict[str, Results]:
    """Each comparison's results, from one file per test set, named after it."""
    by_set = {path.stem: Results.load(path) for path in paths}
    return {one.name: pooled([by_set[name] for name in one.sets]) for one in comparisons}


def _count_rows(summaries: list[Path], splits: list[Path]) -> Iterator[Row]:
    counted = [(p.parent.name, step, n) for p in summaries for step, n in read_json(p)["counts"].items()]
    counted += [(p.parent.name, p.stem, Counter(rna.type for rna in read_records(p))) for p in splits]
    for name, step, types in counted:
        by_type = ", ".join(f"{key} {count}" for key, count in sorted(types.items()))
        yield {"data": name, "step": step, "n": sum(types.values()), "by_type": by_type}


def tables(
    comparisons: list[Comparison],
    scoring: Scoring,
    results: list[Path],
    summaries: list[Path],
    splits: list[Path],
    folder: Path,
    bundle: Path,
) -> None:
    loaded = load_results(comparisons, results)
    tabulators = [Tabulator(comparison, scoring, loaded[comparison.name]) for comparison in comparisons]
    scores = [table for tabulator in tabulators for table in tabulator.tables()]
    leakage = [row for tabulator in tabulators for row in tabulator.leakage_rows()]
    note = "Levenshtein similarity of each test RNA to the nearest RNA in the method's training set."
    audits = [
        Table("leakage", "Overlap of test and training RNAs", leakage, [note]),
        Table("datasets", "RNAs after each step", list(_count_rows(summaries, splits))),
        *(tabulator.paired_tests() for tabulator in tabulators),
    ]
    for subfolder, group in (("tables", scores), ("audit", audits)):
        for table in group:
            table.write(folder / subfolder)
    save_tables(bundle, scores + audits)
