"""The consensus benchmark's tables, and the page that holds all of the preset's results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from knotbench.alignments.catalogue import BASELINES, OURS, SUMMARIES, TEST_SET
from knotbench.alignments.settings import titled
from knotbench.figures.methods import MethodFigures
from knotbench.figures.style import Plate, save_figure
from knotbench.files import read_json
from knotbench.formats.tabular import read_predictions, read_records
from knotbench.pipeline.comparison import Comparison, Scoring
from knotbench.report.page import viewer_data, write_report
from knotbench.scoring import METRICS, Floats, summarise
from knotbench.statistics import interval
from knotbench.tables.comparison import Row, Tabulator
from knotbench.tables.results import Results
from knotbench.tables.table import Score, Table, load_tables, save_tables

SIZEABLE_PAIRS, SIZEABLE_COLUMNS = 10, 1_000
LEGEND = " ".join(f"{name}: {summary}." for name, summary in SUMMARIES.items())
NOTE = (
    "Each RNA here is an Rfam seed alignment with a published structure and at least 10 sequences, and each "
    "cluster is a clan that no method trained on. Seeds were aligned with the structure in hand, which "
    "flatters every method."
)


def _comparison(synthetic: bool) -> Comparison:
    return Comparison(
        name=TEST_SET,
        sets=[TEST_SET],
        labels=dict.fromkeys(SUMMARIES, ""),
        trained=[*OURS, "composite"],
        keeps_overlap=False,
        synthetic=synthetic,
        notes=["Each RNA here is a synthetic alignment." if synthetic else NOTE, LEGEND],
        published={},
    )


def f1_gain(results: Results, method: str, against: str, scoring: Scoring) -> Score:
    """With the interval from resampling clans, the same draws serving both methods."""
    counts = results.of_methods([method, against]).counts.swapaxes(0, 1)

    def gain(weights: Floats | None) -> Floats:
        ours, theirs = (summarise(own, results.groups, scoring.average, weights) for own in counts)
        return (ours - theirs)[..., METRICS.index("f1")]

    bounds = interval(gain, results.clusters, scoring.draws, scoring.seed)
    return Score(float(gain(None)), *([] if bounds is None else bounds.tolist()))


def _gain_rows(results: Results, scoring: Scoring) -> Iterator[Row]:
    pairs = results.counts[:, 0, 0] + results.counts[:, 0, 2]
    sizeable = results.subset((pairs >= SIZEABLE_PAIRS) & (results.lengths <= SIZEABLE_COLUMNS))
    for families, part in (("all", results), ("sizeable", sizeable)):
        seconds = dict(zip(part.methods, np.sum(part.seconds, axis=0).tolist(), strict=True))
        for method in OURS:
            for against in BASELINES:
                row: Row = {"families": families, "method": method, "against": against, "n": len(part.ids)}
                gain = f1_gain(part, method, against, scoring)
                yield row | {"f1_gain": gain, "time_ratio": round(seconds[method] / seconds[against], 3)}


def report(
    synthetic: bool,
    scoring: Scoring,
    results: Path,
    reference: Path,
    predictions: list[Path],
    others: list[Path],
    captions: Path,
    provenance: Path,
    folder: Path,
    figures: Path,
    bundle: Path,
    page: Path,
) -> None:
    """`others` are finished tables, and `captions` lists finished figures. Tables go into `folder`."""
    comparison, loaded = _comparison(synthetic), Results.load(results)
    tabulator = Tabulator(comparison, scoring, loaded)
    note = (
        "Paired 95% bootstrap intervals over clans. Sizeable families have at least "
        f"{SIZEABLE_PAIRS} pairs and at most {SIZEABLE_COLUMNS:,} columns. "
        "The time ratio is of total CPU time."
    )
    gains = Table(
        f"{TEST_SET}_gains", f"{comparison.title()}, gain over RNAalifold", list(_gain_rows(loaded, scoring))
    )
    ranking = [tabulator.overall(), replace(gains, notes=[note, *comparison.notes])]
    rest = [tabulator.pseudoknots(), tabulator.by_type(), *(t for path in others for t in load_tables(path))]
    for table in ranking + rest:
        table.write(folder)
    save_tables(bundle, ranking + rest)

    drawer = MethodFigures(
        comparison, {table.name: table for table in ranking + rest}, loaded, scoring.rank_by
    )
    plates = [
        Plate(save_figure(figure, figures, name), text) for name, figure, text in drawer.intervals_and_time()
    ]
    plates += [Plate(Path(path), caption) for path, caption in read_json(captions).items()]
    structures = {path.stem: read_predictions(path) for path in predictions}
    viewer = {comparison.title(): viewer_data(read_records(reference), structures)}
    title = titled("knotbench: structure from alignments", synthetic)
    write_report(page, title, rest, plates, read_json(provenance), ranking, viewer=viewer)
