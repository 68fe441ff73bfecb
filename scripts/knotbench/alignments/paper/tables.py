"""The paper's six tables and its 16-count comparison, with its figures beside ours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knotbench.alignments.alignment import GAP, SYMBOLS
from knotbench.alignments.column_nets import COMPOSITE, COUNTS_ONLY, MI_ONLY, SIXTEEN, Examples, Net
from knotbench.alignments.counts import SIZE, mutual_information
from knotbench.alignments.paper import published
from knotbench.alignments.paper.protocol import Trial
from knotbench.alignments.paper.published import PROKARYOTIC
from knotbench.alignments.thresholds import Separation
from knotbench.structure import CAN_PAIR
from knotbench.tables.table import Cell, Table

Row = dict[str, Cell]
_CANONICAL = np.pad(CAN_PAIR, (0, 1))
_GROUPS = ("base_pairs", "non_pairs", "both")


def _mean(values: Iterable[Any]) -> Any:
    return np.mean(list(values), axis=0)


def _beside(names: Sequence[str], ours: Iterable[float], theirs: Iterable[float]) -> Row:
    row: Row = {}
    for name, our, their in zip(names, ours, theirs, strict=True):
        row |= {name: round(float(our), 2), f"published_{name}": their}
    return row


def weight_shares(net: Net) -> tuple[float, float]:
    """The percentages of the positive weight that lie on canonical pairs and on MI."""
    positive, symbols = np.maximum(net.weights[:-1], 0), net.design.symbols
    total = positive.sum() / 100 or 1
    return positive[:-1][_CANONICAL[:symbols, :symbols].ravel()].sum() / total, positive[-1] / total


def composition(examples: Examples) -> list[float]:
    """The percentages of all input that come from canonical pairs, MI and pairs with a gap."""
    counts, information = examples.counts.sum(axis=-1), mutual_information(examples.counts).sum()
    parts = counts[_CANONICAL].sum(), information, counts.sum() - counts[:GAP, :GAP].sum()
    return [100 * part / (counts.sum() + information) for part in parts]


def _threshold_figures(separation: Separation, fixed: str, percent: float, threshold: float) -> list[float]:
    threshold = threshold if fixed == "threshold" else separation.threshold_at(percent)
    return [separation.false_percent(threshold), threshold, separation.recovered_percent(threshold)]


@dataclass(frozen=True)
class PaperTables:
    """Figures are means over `trials`. `all_pairs` is the first trial's first net on every column pair."""

    trials: Sequence[Trial]
    all_pairs: Separation
    stand_ins: str

    def _table(self, name: str, title: str, rows: list[Row], note: str) -> Table:
        return Table(f"column_pair_{name}", f"Column-pair nets: {title}", rows, [note, self.stand_ins])

    def accuracy(self) -> Table:
        rows: list[Row] = []
        for name, figures in published.ACCURACY.items():
            for design, theirs in zip((COUNTS_ONLY, MI_ONLY, COMPOSITE), figures, strict=True):
                ours = np.array([trial.cross_validated(name, design) for trial in self.trials])
                row: Row = {"data": name, "net": design.name, "n": len(self.trials[0].folds[name])}
                row |= _beside(_GROUPS, ours.mean(axis=0), theirs)
                rows.append(row | {"both_range": f"{ours[:, 2].min():.1f} to {ours[:, 2].max():.1f}"})
        note = f"Percent correct by four-fold cross-validation: mean and range of {len(self.trials)} draws."
        return self._table("accuracy", "accuracy by data set (the paper's Table 1)", rows, note)

    def sixteen_counts(self) -> Table:
        rows: list[Row] = []
        for name, theirs in published.SIXTEEN_COUNT_LOSS.items():
            few, many = (
                round(float(_mean(trial.cross_validated(name, design)[2] for trial in self.trials)), 2)
                for design in (SIXTEEN, COMPOSITE)
            )
            row: Row = {"data": name, "16_counts": few, "36_counts": many}
            rows.append(row | {"gain": round(many - few, 2), "published_gain": theirs})
        note = "Percent correct for the composite net. With 16 counts, it and its MI see only A, C, G and U."
        return self._table("16_counts", "16 counts against 36", rows, note)

    def weights(self) -> Table:
        *cells, information, bias = self.trials[0].nets(PROKARYOTIC)[0].weights.tolist()
        named = [
            (f"{a}/{b}", cells[SYMBOLS.index(a) * SIZE + SYMBOLS.index(b)], theirs)
            for a, line in zip(published.ORDER, published.WEIGHTS, strict=True)
            for b, theirs in zip(published.ORDER, line, strict=True)
        ]
        named += [("MI", information, published.INFORMATION_WEIGHT), ("bias", bias, published.BIAS)]
        rows: list[Row] = [
            {"input": name, "weight": round(our, 5), "published": their} for name, our, their in named
        ]
        note = "The first fold's composite net for prokaryotic SSU. The 5' symbol comes first."
        return self._table("weights", "weights (Table 2)", rows, note)

    def generalisation(self) -> Table:
        rows = [
            {"trained_on": source, "tested_on": target}
            | _beside(_GROUPS, _mean(trial.generalised(source, target) for trial in self.trials), theirs)
            for (source, target), theirs in published.GENERALISATION.items()
        ]
        note = (
            "Percent correct for the composite net, with counts scaled to those of the prokaryotic set. "
            f"From prokaryotic to eukaryotic SSU it stops at {published.EARLY_STOP} epochs, as in the paper."
        )
        return self._table("generalisation", "generalisation (Table 3)", rows, note)

    def thresholds(self) -> Table:
        sampled = [separation for trial in self.trials for separation in trial.separations()]
        rows: list[Row] = []
        for fixed, percent, threshold, recovered in published.THRESHOLDS:
            figures = np.array([_threshold_figures(one, fixed, percent, threshold) for one in sampled])
            sources = {
                "published": [percent, threshold, recovered],
                "sampled": figures.mean(axis=0).tolist(),
                "all_pairs": _threshold_figures(self.all_pairs, fixed, percent, threshold),
            }
            row: Row = {"fixed": fixed}
            for source, (false, level, found) in sources.items():
                row[f"{source}_fp"] = round(false, 4)
                row |= {f"{source}_threshold": round(level, 2), f"{source}_recovered": round(found, 2)}
            rows.append(row | {"sampled_range": f"{figures[:, 2].min():.1f} to {figures[:, 2].max():.1f}"})
        note = (
            "FP and recovered are percentages of non-pairs and of base pairs above the threshold, on "
            f"prokaryotic SSU. Sampled: {len(sampled[0].unpaired):,} non-pairs as in the paper, with the "
            f"mean and the range recovered over {len(sampled)} nets. "
            f"All pairs: the first net on all {len(self.all_pairs.unpaired):,} non-pairs. "
            "As in the paper, a net has trained on three quarters of the base pairs."
        )
        return self._table("thresholds", "thresholds against false positives (Table 4)", rows, note)

    def weight_shares(self) -> Table:
        def nets(trial: Trial, name: str) -> list[Net]:
            if name == published.STOPPED_EARLY:
                return trial.generalising_nets(PROKARYOTIC)
            return trial.nets(PROKARYOTIC, SIXTEEN) if name == published.SIXTEEN_COUNTS else trial.nets(name)

        rows = []
        for name, theirs in published.WEIGHT_SHARES.items():
            ours = _mean(weight_shares(net) for trial in self.trials for net in nets(trial, name))
            rows.append({"data": name} | _beside(("canonical", "MI"), ours, theirs))
        note = "Percent of the composite net's positive weight. Canonical: Watson-Crick and GU pairs."
        return self._table("weight_shares", "weight shares (Table 5)", rows, note)

    def composition(self) -> Table:
        rows = []
        for name, figures in published.COMPOSITION.items():
            for paired, theirs in zip((True, False), figures, strict=True):
                sets = [trial.examples[name] for trial in self.trials]
                ours = _mean(composition(one.subset(one.paired == paired)) for one in sets)
                row: Row = {"data": name, "examples": "base pairs" if paired else "non-pairs"}
                rows.append(row | _beside(("canonical", "MI", "gap"), ours, theirs))
        return self._table(
            "composition", "input composition (Table 6)", rows, "Percent of the 37 inputs' sum."
        )

    def widths(self, runs: Iterable[tuple[str, Sequence[Trial]]]) -> Table:
        """The headline figures when the prokaryotic alignment keeps more columns, or only whole sequences."""
        _, percent, _, recovered = published.THRESHOLDS[3]
        theirs = published.COMPOSITION[PROKARYOTIC][1][2], published.ACCURACY[PROKARYOTIC][2][2], recovered
        rows = []
        for kind, trials in runs:
            ours = (
                _mean(composition(trial.large.subset(~trial.large.paired))[2] for trial in trials),
                _mean(trial.cross_validated(PROKARYOTIC, COMPOSITE)[2] for trial in trials),
                _mean(
                    one.recovered_percent(one.threshold_at(percent))
                    for trial in trials
                    for one in trial.separations()
                ),
            )
            count, width = trials[0].prokaryotic.codes.shape
            row: Row = {"sequences": f"{count:,} {kind}", "columns": width}
            rows.append(row | _beside(("non_pair_gaps", "correct", "recovered"), ours, theirs))
        note = (
            "Percent of the non-pairs' input that is gaps, of examples that the composite net gets right, "
            f"and of base pairs recovered at {percent}% sampled false positives. The other tables use the "
            "first row; then come all columns that hold any base, all columns, and only the sequences that "
            "span every pair."
        )
        return self._table("widths", "the effect of near-empty columns and missing ends", rows, note)

    def all(self) -> list[Table]:
        numbered = [self.accuracy(), self.weights(), self.generalisation(), self.thresholds()]
        return [*numbered, self.weight_shares(), self.composition(), self.sixteen_counts()]
