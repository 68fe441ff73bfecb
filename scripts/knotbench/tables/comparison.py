"""The tables of one test set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from knotbench.pipeline.comparison import Comparison, Scoring
from knotbench.scoring import METRICS, Counts, Floats, averaging_weights, metrics, summarise
from knotbench.statistics import LEVEL, MIN_CLUSTERS, interval, paired_p_values
from knotbench.tables.results import Array, Results
from knotbench.tables.table import TIED, Cell, Score, Table

Row = dict[str, Cell]
SIMILARITY_EDGES = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
MCC = METRICS.index("mcc")
INTERVALS = (
    "In brackets: 95% bootstrap intervals over clusters of related RNAs, "
    f"given where there are {MIN_CLUSTERS} clusters or more."
)
KNOT_RULE = (
    "Pseudoknot pairs are those outside a largest nested subset. TP: a reference pseudoknot pair that is "
    "predicted. FP: a predicted pseudoknot pair that is not in the reference. A method that predicts no "
    "knots has no FP, and still scores where it picks the knot's helix over the one that it crosses."
)
KNOT_CAVEAT = "Its rule for pseudoknot pairs is unknown, and its 0.745 may be the <80% model's."
PUBLISHED = "Published figures are the 2dRNA paper's, for its full model on its own, unpublished, test split."


def similarity_bands(nearest: Array) -> Iterator[tuple[str, Array]]:
    for low, high in pairwise(SIMILARITY_EDGES):
        yield f"{low:.1f} to <{high:.1f}", (low <= nearest) & (nearest < high)
    yield "identical", nearest == 1


@dataclass(frozen=True)
class Tabulator:
    comparison: Comparison
    scoring: Scoring
    results: Results

    def _on(self, rows: Array) -> Tabulator:
        return replace(self, results=self.results.subset(rows))

    def _scores(self, counts: Array, average: str) -> list[list[Score]]:
        """METRICS for each method, from counts (RNAs, methods, 5)."""

        def statistic(weights: Floats | None) -> Floats:
            each = [summarise(own, self.results.groups, average, weights) for own in counts.swapaxes(0, 1)]
            return np.stack(each, axis=-2)

        bounds = interval(statistic, self.results.clusters, self.scoring.draws, self.scoring.seed)
        figures = statistic(None)[None] if bounds is None else np.concatenate([statistic(None)[None], bounds])
        return [[Score(*one) for one in method] for method in np.moveaxis(figures, 0, -1).tolist()]

    @cached_property
    def _overall(self) -> list[list[Score]]:
        return self._scores(self.results.counts, self.scoring.average)

    @cached_property
    def _ranking(self) -> list[int]:
        key = METRICS.index(self.scoring.rank_by)
        return sorted(range(len(self._overall)), key=lambda method: -self._overall[method][key].value)

    @cached_property
    def _p_values(self) -> Floats:
        per_rna = metrics(self.results.counts)[..., METRICS.index(self.scoring.rank_by)].T
        weights = averaging_weights(self.results.groups, self.scoring.average)
        return paired_p_values(per_rna * weights, self.results.clusters, self.scoring.seed)

    def _row(self, method: int, scores: list[Score], **leading: Cell) -> Row:
        name, failed = self.results.methods[method], self.results.failed[:, method]
        row: Row = {**leading, "method": name, "n": len(failed), **dict(zip(METRICS, scores, strict=True))}
        if self.results.failed.any():
            row["failed"] = int(failed.sum())
        return row | {"note": self.comparison.labels[name]}

    def _ranked_rows(self, **leading: Cell) -> list[Row]:
        rows, best, key = [], self._ranking[0], METRICS.index(self.scoring.rank_by)
        for method in self._ranking:
            scores = list(self._overall[method])
            if method == best or self._p_values[best, method] >= LEVEL:
                scores[key] = replace(scores[key], rank="best" if method == best else "tied")
            rows.append(self._row(method, scores, **leading))
        return rows

    def _table(self, kind: str, title: str, rows: list[Row], *notes: str) -> Table:
        name = self.comparison.table_name(kind)
        return Table(name, f"{self.comparison.title()}{title}", rows, [*notes, *self.comparison.notes])

    def _ranked_table(self, kind: str, title: str, rows: list[Row], *notes: str) -> Table:
        marks = f"Bold: the best {self.scoring.rank_by.upper()}. {TIED}: not distinguishable from it"
        scored = f"Scored on {self.scoring.convention()}. {INTERVALS} {marks} (paired test, Holm, 5%)."
        return self._table(kind, title, rows, scored, *notes)

    def _has_published(self) -> bool:
        return any(name in self.comparison.published for name in self.results.methods)

    def overall(self) -> Table:
        rows = self._ranked_rows()
        for row, method in zip(rows, self._ranking, strict=True):
            seconds = self.results.seconds[:, method].mean()
            row["cpu_seconds_per_rna"] = None if np.isnan(seconds) else float(f"{seconds:.2g}")
            published = self.comparison.published.get(self.results.methods[method], {})
            row |= {f"published_{key}": published.get(key) for key in METRICS}
        timing = "CPU time is for prediction, over all folds, with any shared features counted in full."
        return self._ranked_table("", "", rows, timing, *[PUBLISHED] * self._has_published())

    def _type_rows(self) -> list[Row]:
        types = self.results.types
        return [
            row for name in np.unique(types) for row in self._on(types == name)._ranked_rows(type=str(name))
        ]

    def by_type(self) -> Table:
        return self._ranked_table("_by_type", " by RNA type", self._type_rows())

    def unseen(self) -> list[Table]:
        seen = (self.results.nearest == 1).any(axis=1)
        rest, title = self._on(~seen), f" without the {seen.sum()} RNAs seen in training"
        return [
            self._ranked_table("_unseen", title, [] if seen.all() else rest._ranked_rows()),
            self._ranked_table("_unseen_by_type", f"{title}, by RNA type", rest._type_rows()),
        ]

    def pseudoknots(self) -> Table:
        knots, crossing = (self._scores(c, "pooled") for c in (self.results.knots, self.results.crossing))
        totals, rows = self.results.knots.sum(axis=0), []
        for method in sorted(range(len(knots)), key=lambda method: -knots[method][MCC].value):
            counts = Counts(*totals[method].tolist())
            row = self._row(method, knots[method]) | {"tp": counts.tp, "fp": counts.fp, "fn": counts.fn}
            published = self.comparison.published.get(self.results.methods[method], {}).get("knot_mcc")
            row |= {"tn": counts.tn, "all_crossing_mcc": crossing[method][MCC], "published_mcc": published}
            rows.append(
                row if counts.tp + counts.fn else row | dict.fromkeys([*METRICS, "all_crossing_mcc"], "n/a")
            )
        notes = [f"Exact matches to {self.scoring.reference} reference pairs, counts pooled. {INTERVALS}"]
        notes += [KNOT_RULE, *[f"{PUBLISHED} {KNOT_CAVEAT}"] * self._has_published()]
        return self._table("_pseudoknots", ", pseudoknot pairs", rows, *notes)

    def by_similarity(self) -> Table:
        rows = []
        for method in self._ranking:
            own = replace(self, results=self.results.of_methods([self.results.methods[method]]))
            for band, members in similarity_bands(own.results.nearest[:, 0]):
                if members.any():
                    part = own._on(members)
                    rows.append(part._row(0, part._overall[0], similarity=band))
        rows.sort(key=lambda row: str(row["similarity"]))
        note = (
            f"Scored on {self.scoring.convention()}. {INTERVALS} Similarity is Levenshtein's, to the nearest "
            "RNA in the method's training set, or in the experiment's for a method that learns nothing."
        )
        return self._table("_by_similarity", " by similarity to training", rows, note)

    def paired_tests(self) -> Table:
        key, names = METRICS.index(self.scoring.rank_by), self.results.methods
        rows: list[Row] = [
            {
                "method": names[a],
                "against": names[b],
                f"{self.scoring.rank_by}_difference": round(
                    self._overall[a][key].value - self._overall[b][key].value, 4
                ),
                "adjusted_p": float(self._p_values[a, b]),
                "note": "; ".join(
                    f"{names[m]}: {label}" for m in (a, b) if (label := self.comparison.labels[names[m]])
                ),
            }
            for a, b in combinations(self._ranking, 2)
        ]
        note = (
            f"Scored on {self.scoring.convention()}. Two-sided sign-flip test of per-RNA differences, "
            "flipping whole clusters of related RNAs, with Holm's correction over all pairs of methods."
        )
        return self._table("_paired_tests", ", methods pair by pair", rows, note)

    def leakage_rows(self) -> Iterator[Row]:
        for method, name in enumerate(self.results.methods):
            if name in self.comparison.trained:
                nearest = self.results.nearest[:, method]
                quartiles = np.quantile(nearest, [0.25, 0.5, 0.75]).round(3).tolist()
                yield {
                    "set": self.comparison.name,
                    "method": name,
                    "n": len(nearest),
                    "identical": int((nearest == 1).sum()),
                    "at_least_0.8_similar": int((nearest >= 0.8).sum()),
                    **dict(zip(("lower_quartile", "median", "upper_quartile"), quartiles, strict=True)),
                    "note": self.comparison.labels[name],
                }

    def tables(self) -> list[Table]:
        """Those that Comparison.table_names lists."""
        tables = [self.overall(), self.pseudoknots(), self.by_type()]
        tables += self.unseen() if self.comparison.keeps_overlap else []
        return tables + ([self.by_similarity()] if self.comparison.trained else [])
