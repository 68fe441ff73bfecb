"""The one scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.errors import UserError
from knotbench.knots import crossing_pairs, pseudoknot_pairs
from knotbench.structure import Pair, Pairs, Rna, canonical_pairs

METRICS = ("sty", "ppv", "mcc", "f1")
REFERENCES = ("canonical", "all")
AVERAGES = {"sequence": "mean over RNAs", "pooled": "pooled counts", "family": "mean over families"}
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Convention:
    """Which reference pairs count, what matches them, and how RNAs are averaged."""

    reference: Literal["canonical", "all"] = "canonical"
    slippage: bool = False
    average: Literal["sequence", "pooled", "family"] = "sequence"

    def __post_init__(self) -> None:
        for value, choices in ((self.reference, REFERENCES), (self.average, AVERAGES)):
            if value not in choices:
                raise UserError(f"{value!r} is not one of {', '.join(choices)}")

    def reference_pairs(self, rna: Rna) -> Pairs:
        return canonical_pairs(rna.sequence, rna.pairs) if self.reference == "canonical" else rna.pairs

    def __str__(self) -> str:
        matching = "one-base slippage allowed" if self.slippage else "exact matches"
        return f"{self.reference} reference pairs, {matching}, {AVERAGES[self.average]}"


DEFAULT_CONVENTION = Convention()


class Counts(NamedTuple):
    """`tp` counts reference pairs found, `correct` predicted pairs that are right. Slippage can part them."""

    tp: int
    fp: int
    fn: int
    tn: int
    correct: int


def _counts(length: int, tp: int, fp: int, fn: int, correct: int) -> Counts:
    return Counts(tp, fp, fn, length * (length - 1) // 2 - tp - fp - fn, correct)


def _within_one(pairs: Pairs, others: Pairs) -> int:
    near: set[Pair] = {
        (i + a, j + b) for i, j in others for a, b in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
    }
    return len(near.intersection(pairs))


def count_pairs(reference: Pairs, predicted: Pairs, length: int, slippage: bool = False) -> Counts:
    if slippage:
        tp, correct = _within_one(reference, predicted), _within_one(predicted, reference)
    else:
        tp = correct = len(set(reference).intersection(predicted))
    return _counts(length, tp, len(predicted) - correct, len(reference) - tp, correct)


def count(rna: Rna, predicted: Pairs, convention: Convention = DEFAULT_CONVENTION) -> Counts:
    return count_pairs(convention.reference_pairs(rna), predicted, len(rna.sequence), convention.slippage)


def count_knots(reference: Pairs, predicted: Pairs, length: int, all_crossing: bool = False) -> Counts:
    """Counts over pseudoknot pairs, or over all crossing pairs.

    A reference knot pair is found wherever the prediction has it, and a predicted knot pair is
    wrong only if the reference lacks it, so it does not matter which of two helices is the knot.
    """
    knots = crossing_pairs if all_crossing else pseudoknot_pairs
    wanted = set(knots(reference))
    tp = len(wanted.intersection(predicted))
    return _counts(length, tp, len(set(knots(predicted)).difference(reference)), len(wanted) - tp, tp)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def metrics(counts: Any) -> Floats:
    """METRICS (..., 4) from Counts (..., 5). Two empty structures score 1; one empty structure scores 0."""
    tp, fp, fn, tn, correct = np.moveaxis(np.asarray(counts, np.float64)[..., None], -2, 0)
    sty, ppv = _ratio(tp, tp + fn), _ratio(correct, correct + fp)
    mcc = _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (fp + tn) * (tn + fn) * (fn + tp)))
    scores = np.concatenate([sty, ppv, mcc, _ratio(2 * sty * ppv, sty + ppv)], axis=-1)
    return np.where(fp + fn == 0, 1.0, scores)


def averaging_weights(groups: Sequence[str] | NDArray[np.str_], average: str) -> Floats:
    """Each RNA's weight in a mean: equal, or such that the families weigh the same."""
    if average != "family":
        return np.ones(len(groups))
    _, family, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return 1 / sizes[family]


def summarise(
    counts: Any, groups: Sequence[str] | NDArray[np.str_], average: str, weights: Floats | None = None
) -> Floats:
    """METRICS of a set from its Counts (n, 5). Bootstrap `weights` (draws, n) give one row per draw."""
    shares = averaging_weights(groups, average)
    weights = np.ones(len(shares)) if weights is None else weights
    if average == "pooled":
        return metrics(weights @ np.asarray(counts, np.float64))
    return weights @ (metrics(counts) * shares[:, None]) / (weights @ shares)[..., None]


def score_matched(matched: Iterable[tuple[Rna, Pairs]], convention: Convention) -> dict[str, float]:
    """`n` and METRICS for references, each with its prediction."""
    counts, groups = [], []
    for rna, predicted in matched:
        counts.append(count(rna, predicted, convention))
        groups.append(rna.group)
    if not counts:
        raise UserError("there is nothing to score")
    if convention.average == "family" and not all(groups):
        raise UserError("the mean over families needs a type or family for every reference")
    values = summarise(counts, groups, convention.average)
    return {"n": len(counts), **dict(zip(METRICS, values.tolist(), strict=True))}


def score(
    references: Sequence[Rna], predictions: Sequence[Pairs], convention: Convention = DEFAULT_CONVENTION
) -> dict[str, float]:
    """The same, for predictions given in the order of their references."""
    return score_matched(zip(references, predictions, strict=True), convention)
