"""The column-pair paper's nets: one logistic unit over a pair's counts, its mutual information, or both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from knotbench.alignments.alignment import GAP, Codes, Float32s
from knotbench.alignments.counts import SIZE, count_blocks, mutual_information
from knotbench.scoring import Floats

FIRST_RATE = 1e-8
"""With raw counts in the thousands, a larger first step saturates every output and ends the learning."""
MAX_RATE = 0.001
FASTER, SLOWER = 1.05, 0.7


@dataclass(frozen=True)
class Design:
    """Which inputs a net has: the counts over the first `symbols` symbols, their MI, or both."""

    name: str
    counts: bool = True
    information: bool = True
    symbols: int = SIZE

    def inputs(self, counts: NDArray[Any]) -> NDArray[Any]:
        """(inputs, ...) from counts (6, 6, ...)."""
        counts = counts[: self.symbols, : self.symbols]
        parts = [counts.reshape(-1, *counts.shape[2:])] if self.counts else []
        return np.concatenate(parts + ([mutual_information(counts)[None]] if self.information else []))


COUNTS_ONLY = Design("counts only", information=False)
MI_ONLY = Design("MI only", counts=False)
COMPOSITE = Design("composite")
SIXTEEN = Design("composite, 16 counts", symbols=4)


class Examples(NamedTuple):
    """Counts (6, 6, n) of column pairs, and which of them are base pairs."""

    counts: Floats
    paired: NDArray[np.bool_]

    def subset(self, chosen: Any) -> Examples:
        return Examples(self.counts[..., chosen], self.paired[chosen])


@dataclass(frozen=True)
class Net:
    """The last of `weights` is the bias."""

    design: Design
    weights: Floats

    def sums(self, counts: NDArray[Any]) -> NDArray[Any]:
        """The weighted sum before the sigmoid: above zero means paired."""
        weights = self.weights.astype(counts.dtype)
        return np.tensordot(weights[:-1], self.design.inputs(counts), 1) + weights[-1]

    def scaled(self, factor: float) -> Net:
        """The net that sees counts as if multiplied by `factor`; every input is linear in it."""
        return Net(self.design, np.append(self.weights[:-1] * factor, self.weights[-1]))


def _with_bias(design: Design, examples: Examples) -> Floats:
    return np.vstack([design.inputs(examples.counts), np.ones(len(examples.paired))])


def descend(design: Design, examples: Examples, epochs: int) -> Floats:
    """Weights (epochs + 1, inputs + 1) along batch gradient descent on the sum-squared error, from zero.

    A step that raises the error is undone and slows the rate; any other speeds it up.
    """
    inputs, targets = _with_bias(design, examples), examples.paired.astype(float)
    path = np.zeros((epochs + 1, len(inputs)))
    rate, outputs = FIRST_RATE, np.full(len(targets), 0.5)
    error, direction = np.sum((targets - outputs) ** 2), None
    for epoch in range(epochs):
        if direction is None:
            direction = inputs @ ((targets - outputs) * outputs * (1 - outputs))
        trial = path[epoch] + rate * direction
        trial_outputs = expit(trial @ inputs)
        trial_error = np.sum((targets - trial_outputs) ** 2)
        if trial_error > error:
            path[epoch + 1], rate = path[epoch], rate * SLOWER
        else:
            path[epoch + 1], rate = trial, min(rate * FASTER, MAX_RATE)
            outputs, error, direction = trial_outputs, trial_error, None
    return path


def train_net(design: Design, examples: Examples, epochs: int) -> Net:
    return Net(design, descend(design, examples, epochs)[-1].copy())


def squared_errors(design: Design, path: Floats, examples: Examples) -> Floats:
    """The sum-squared error at each point of a `descend` path."""
    return ((examples.paired - expit(path @ _with_bias(design, examples))) ** 2).sum(axis=1)


def score_all_pairs(codes: Codes, score: Callable[[Float32s], Float32s]) -> Float32s:
    """(columns, columns), of which the cells i < j hold `score` of their counts (6, 6, ...)."""
    # All empty columns score alike, so one of them stands for the rest.
    filled = (codes != GAP).any(axis=0)
    kept = np.flatnonzero(filled)
    around = np.full((len(codes), len(kept) + 2), GAP, np.uint8)
    around[:, 1:-1] = codes[:, kept]
    compact = np.zeros((around.shape[1],) * 2, np.float32)
    for rows, columns, counts in count_blocks(around):
        compact[rows, columns] = score(counts)
    place = np.cumsum(filled)
    return compact[np.ix_(np.where(filled, place, 0), np.where(filled, place, -1))]
