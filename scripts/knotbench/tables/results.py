"""Every method's counts on every RNA of a test set: what tables and figures are made from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotbench.files import load_arrays, save_arrays, write_tsv
from knotbench.scoring import METRICS, metrics

LAYOUT = "results/1"
Array = NDArray[Any]


@dataclass(frozen=True)
class Results:
    """Each array's first axis is the RNAs. From `counts` on, the second is the methods."""

    methods: list[str]
    ids: Array
    types: Array
    groups: Array
    clusters: Array
    lengths: Array
    counts: Array
    knots: Array
    crossing: Array
    seconds: Array
    failed: Array
    nearest: Array
    """Similarity to the method's training set (the experiment's, if it learns nothing), or NaN."""
    similar: Array

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def subset(self, rows: Array) -> Results:
        return replace(self, **{name: array[rows] for name, array in self.arrays().items()})  # type: ignore[arg-type]

    def of_methods(self, names: Sequence[str]) -> Results:
        chosen = [self.methods.index(name) for name in names]
        arrays = {
            name: array[:, chosen] if array.ndim > 1 else array for name, array in self.arrays().items()
        }
        return Results(list(names), **arrays)

    def save(self, path: Path) -> None:
        save_arrays(path, LAYOUT, self.arrays(), self.methods)

    @classmethod
    def load(cls, path: Path) -> Results:
        arrays, methods = load_arrays(path, LAYOUT)
        return cls(methods, **arrays)

    def write_per_rna(self, path: Path) -> None:
        columns = ["method", "id", "type", "length", "tp", "fp", "fn", "tn", *METRICS]
        columns += ["failed", "nearest_training_similarity", "similar_training_rnas"]
        scores, nearest = metrics(self.counts).round(6), self.nearest.round(4)
        rows = (
            [
                *(method, str(self.ids[k]), str(self.types[k]), self.lengths[k]),
                *(*self.counts[k, m, :4], *scores[k, m], int(self.failed[k, m])),
                *(("", "") if np.isnan(nearest[k, m]) else (nearest[k, m], self.similar[k, m])),
            ]
            for m, method in enumerate(self.methods)
            for k in range(len(self.ids))
        )
        write_tsv(path, columns, rows)


def pooled(parts: Sequence[Results]) -> Results:
    """Several test sets as one, for the methods that ran on all of them."""
    shared = [name for name in parts[0].methods if all(name in part.methods for part in parts)]
    arrays = [part.of_methods(shared).arrays() for part in parts]
    return Results(shared, **{name: np.concatenate([one[name] for one in arrays]) for name in arrays[0]})
