from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from knotbench.alignments import counts
from knotbench.alignments.alignment import GAP, SYMBOLS, Alignment
from knotbench.alignments.column_nets import COMPOSITE, Net, score_all_pairs
from knotbench.alignments.counts import count_blocks, mutual_information, pair_counts

alignments = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=11), elements=st.integers(0, 5)
)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counts, "BLOCK", 4)
        yield


def test_the_papers_example_alignment():
    codes = Alignment(tuple("abc"), ("--AGCUG-", "-UACGG--", "--GCGUAN")).codes()
    found = pair_counts(codes, [(2, 5)])[..., 0]
    assert {SYMBOLS[a] + SYMBOLS[b]: found[a, b] for a, b in np.argwhere(found)} == {
        "AU": 1,
        "AG": 1,
        "GU": 1,
    }


@given(alignments, st.sampled_from([4, 6]), st.booleans())
def test_blocks_by_matrix_product_equal_counting_pair_by_pair(codes, symbols, weighted):
    weights = np.linspace(0.1, 1, len(codes), dtype=np.float32) if weighted else None
    width = codes.shape[1]
    found = np.full((symbols, symbols, width, width), np.nan)
    for rows, columns, block in count_blocks(codes, weights, symbols):
        found[:, :, rows, columns] = block
    i, j = np.triu_indices(width)
    expected = pair_counts(codes, np.column_stack([i, j]), weights)[:symbols, :symbols]
    np.testing.assert_allclose(found[:, :, i, j], expected, atol=1e-5)


@given(alignments)
def test_mutual_information_is_n_times_the_textbook_sum_in_bits(codes):
    n, left, right = len(codes), Counter(codes[:, 0]), Counter(codes[:, 1])
    joint = Counter(zip(codes[:, 0], codes[:, 1], strict=True))
    expected = sum(count * log2(count * n / (left[a] * right[b])) for (a, b), count in joint.items())
    assert mutual_information(pair_counts(codes, [(0, 1)]))[0] == pytest.approx(expected, abs=1e-4)


@given(alignments, st.lists(st.integers(0, 10)))
def test_all_pairs_are_scored_as_one_by_one_even_with_empty_columns(codes, emptied):
    codes[:, [column for column in emptied if column < codes.shape[1]]] = GAP
    net = Net(COMPOSITE, np.random.default_rng(0).normal(size=38))
    i, j = np.triu_indices(codes.shape[1], 1)
    expected = net.sums(pair_counts(codes, np.column_stack([i, j])))
    np.testing.assert_allclose(score_all_pairs(codes, net.sums)[i, j], expected, atol=1e-4)
