import random

import numpy as np
import pytest
import RNA

from knotbench import decoders, sparse, vienna
from knotbench.errors import UserError
from knotbench.files import save_arrays
from knotbench.formats.dotbracket import parse_brackets
from knotbench.sparse import Sparse
from tests.strategies import has_one_partner_each, is_nested

KNOTTED = Sparse.of([(0, 10), (0, 12), (1, 9), (5, 15), (6, 14)], [0.9, 0.6, 0.8, 0.7, 0.4])


def test_each_decoder_on_a_knot():
    assert decoders.greedy(KNOTTED, 0.4) == ((0, 10), (1, 9), (5, 15), (6, 14))
    assert decoders.nested(KNOTTED, 0.3) == ((0, 10), (1, 9))
    assert decoders.nested_then_knots(KNOTTED, 0.3, 0.5) == ((0, 10), (1, 9), (5, 15))
    assert decoders.mutual_best(Sparse.of([(0, 9), (0, 8), (1, 8)], [0.5, 0.4, 0.35]), 0.3) == ((0, 9),)


@pytest.mark.parametrize("seed", range(10))
def test_decoders_give_valid_structures_even_with_ties(seed):
    scores = Sparse.from_dense(np.triu(np.random.default_rng(seed).integers(0, 4, (25, 25)) / 4, 4), 0.1)
    for decode in (decoders.greedy, decoders.nested, decoders.mutual_best):
        assert decode(scores, 0.3)
        assert has_one_partner_each(decode(scores, 0.3))
    assert is_nested(decoders.nested(scores, 0.3))


@pytest.mark.parametrize("seed", range(5))
def test_mea_is_viennarnas(seed):
    sequence = "".join(random.Random(seed).choices("ACGU", k=90))
    compound = RNA.fold_compound(sequence)
    compound.pf()
    found = decoders.maximum_expected_accuracy(vienna.pair_probabilities(sequence), 1)
    assert found == parse_brackets(compound.MEA(1.0)[0])


def test_mean_counts_an_absent_cell_as_zero():
    mean = sparse.mean([Sparse.of([(0, 5), (1, 4)], [1, 0.5]), Sparse.of([(0, 5)], [0.5])])
    assert (mean.cells.tolist(), mean.values.tolist()) == ([[0, 5], [1, 4]], [0.75, 0.25])


def test_sparse_files_round_trip_and_refuse_other_versions(tmp_path):
    path = tmp_path / "scores.npz"
    sparse.save_sparse(path, {"é": KNOTTED, "none": Sparse.certain(())}, [1])
    loaded, about = sparse.load_sparse(path)
    assert (loaded["é"].pairs(), loaded["none"].pairs(), about) == (KNOTTED.pairs(), (), [1])
    assert np.array_equal(loaded["é"].values, KNOTTED.values)
    save_arrays(path, "sparse/2", {})
    with pytest.raises(UserError, match="holds sparse/2"):
        sparse.load_sparse(path)
