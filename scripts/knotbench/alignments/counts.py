"""The 6 x 6 symbol counts of column pairs, and their mutual information."""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from knotbench.alignments.alignment import GAP, SYMBOLS, Codes, Float32s

SIZE = len(SYMBOLS)
BLOCK = 256


@numba.njit(cache=True)
def _count(columns: Codes, cells: NDArray[Any], weights: Float32s) -> Float32s:
    counts = np.zeros((len(cells), SIZE, SIZE), np.float32)
    for k in range(len(cells)):
        left, right = columns[cells[k, 0]], columns[cells[k, 1]]
        for row in range(len(weights)):
            counts[k, left[row], right[row]] += weights[row]
    return counts


def pair_counts(codes: Codes, cells: Any, weights: Float32s | None = None) -> Float32s:
    """Counts (6, 6, n) of chosen column pairs (n, 2). The first axis is the 5' column's symbol."""
    weights = np.ones(len(codes), np.float32) if weights is None else weights
    cells = np.ascontiguousarray(cells, np.intp).reshape(-1, 2)
    return _count(np.ascontiguousarray(codes.T), cells, weights).transpose(1, 2, 0)


def one_hot(codes: Codes, symbols: int) -> Float32s:
    """(sequences, symbols, columns), for the first `symbols` of SYMBOLS."""
    return (codes[:, None] == np.arange(symbols, dtype=np.uint8)[:, None]).astype(np.float32)


def _product(left: Float32s, right: Float32s) -> Float32s:
    rows, symbols, _ = left.shape
    flat = left.reshape(rows, -1).T @ right.reshape(rows, -1)
    return flat.reshape(symbols, left.shape[2], symbols, right.shape[2]).transpose(0, 2, 1, 3)


def count_blocks(
    codes: Codes, weights: Float32s | None = None, symbols: int = SIZE
) -> Iterator[tuple[slice, slice, Float32s]]:
    """Counts (symbols, symbols, rows, columns) of every block on or above the diagonal, by matrix product."""
    weights = np.ones(len(codes), np.float32) if weights is None else weights
    spans = [slice(start, start + BLOCK) for start in range(0, codes.shape[1], BLOCK)]
    multiplied = min(symbols, GAP)
    for number, rows in enumerate(spans):
        left = one_hot(codes[:, rows], multiplied) * weights[:, None, None]
        for columns in spans[number:]:
            right = one_hot(codes[:, columns], multiplied)
            counts = _product(left, right)
            if symbols == SIZE:
                # The gap's counts follow from the margins, which saves a third of the product.
                counts = np.pad(counts, ((0, 1), (0, 1), (0, 0), (0, 0)))
                counts[:GAP, GAP] = left.sum(axis=0)[:, :, None] - counts[:GAP].sum(axis=1)
                counts[GAP, :GAP] = np.tensordot(weights, right, 1)[:, None] - counts[:, :GAP].sum(axis=0)
                counts[GAP, GAP] = weights.sum() - counts.sum(axis=(0, 1))
            yield rows, columns, counts


def x_log_x(values: NDArray[Any]) -> NDArray[Any]:
    return values * np.log2(np.maximum(values, 1e-30))


def mutual_information(counts: NDArray[Any]) -> NDArray[Any]:
    """N x the mutual information in bits of counts (symbols, symbols, ...), N being their sum."""
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    joint = x_log_x(counts).sum(axis=(0, 1)) + x_log_x(rows.sum(axis=0))
    return joint - x_log_x(rows).sum(axis=0) - x_log_x(columns).sum(axis=0)
