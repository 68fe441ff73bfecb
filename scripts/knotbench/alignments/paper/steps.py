"""What the rule for the paper's experiments runs."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from knotbench.alignments.alignment import GAP
from knotbench.alignments.column_nets import score_all_pairs
from knotbench.alignments.ecoli import load_renumbering, read_ecoli
from knotbench.alignments.paper.figures import figures
from knotbench.alignments.paper.protocol import Annotated, Trial
from knotbench.alignments.paper.published import PROKARYOTIC
from knotbench.alignments.paper.tables import PaperTables
from knotbench.alignments.rfam import load_alignments
from knotbench.alignments.settings import GREENGENES, PaperRun, ribosomal_families, titled
from knotbench.alignments.thresholds import Separation
from knotbench.figures.style import save_figure
from knotbench.files import write_json
from knotbench.formats.tabular import read_records
from knotbench.tables.table import save_tables


def _stand_ins(settings: PaperRun, trial: Trial, eukaryotic: Annotated, lsu: Annotated) -> str:
    if settings.synthetic:
        return "All data are synthetic, so nothing here can be compared with the published figures."
    names = ribosomal_families(settings.synthetic)
    return (
        "The published figures are for the Ribosomal Database Project's alignments; ours are for stand-ins. "
        f"Prokaryotic SSU: {len(trial.prokaryotic.codes):,} random Greengenes 85% OTUs, or "
        f"{settings.paper.representatives} for the representative set, in their "
        f"{trial.prokaryotic.codes.shape[1]:,} fullest columns. "
        f"Eukaryotic SSU: Rfam {names.eukaryotic_ssu} ({len(eukaryotic.codes)} sequences). "
        "Combined SSU: both sets' examples. "
        f"LSU: Rfam {names.lsu} ({len(lsu.codes)} sequences, bacteria only)."
    )


def experiments(
    settings: PaperRun,
    alignments: Path,
    references: Path,
    crw: Path,
    renumbering: Path,
    tables: Path,
    composite: Path,
    folder: Path,
    captions: Path,
) -> None:
    """Write the tables, the figures into `folder`, and the first net for counts that add up to one."""
    codes, names = load_alignments(alignments), ribosomal_families(settings.synthetic)
    known = {rna.id: Annotated(codes[rna.id], rna.pairs) for rna in read_records(references)}
    columns_of = load_renumbering(renumbering)
    ssu = Annotated(codes[GREENGENES], tuple(columns_of.values()))
    eukaryotic, lsu = known[names.eukaryotic_ssu], known[names.lsu]

    def repeated(alignment: Annotated, width: int) -> list[Trial]:
        draws = (np.random.default_rng([settings.seed, repeat]) for repeat in range(settings.paper.repeats))
        narrowed = alignment.narrowed(width)
        return [Trial(narrowed, eukaryotic, lsu, settings.paper, rng) for rng in draws]

    widths = (settings.paper.columns, int((ssu.codes != GAP).any(axis=0).sum()), ssu.codes.shape[1])
    runs = [("random", repeated(ssu, width)) for width in dict.fromkeys(widths)]
    runs.append(("untruncated", repeated(ssu.untruncated(), settings.paper.columns)))
    trials = runs[0][1]
    first = trials[0]
    net = first.nets(PROKARYOTIC)[0]
    write_json(composite, net.scaled(len(first.prokaryotic.codes)).weights.tolist())

    all_pairs = Separation.of_matrix(
        score_all_pairs(first.prokaryotic.codes, net.sums), first.prokaryotic.pairs
    )
    paper = PaperTables(trials, all_pairs, _stand_ins(settings, first, eukaryotic, lsu))
    made = [*paper.all(), paper.widths(runs)]
    save_tables(tables, [replace(table, title=titled(table.title, settings.synthetic)) for table in made])

    data = "Synthetic stand-in data" if settings.synthetic else "Stand-in data: Greengenes and Rfam"
    plates = {}
    for name, figure, caption in figures(first, read_ecoli(crw), list(columns_of)):
        figure.suptitle(data, x=0.01, ha="left", size=9)
        plates[str(save_figure(figure, folder, name))] = f"{caption} {data}."
    write_json(captions, plates)
