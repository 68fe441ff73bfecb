import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse.csgraph import minimum_spanning_tree

from knotbench.alignments import thermodynamics
from knotbench.alignments.alignment import GAP, Alignment, occupied_columns, spell
from knotbench.alignments.catalogue import SUMMARIES
from knotbench.alignments.context import surroundings
from knotbench.alignments.features import build_graph
from knotbench.alignments.methods import METHODS, Query, default_method, predict
from knotbench.alignments.network import Batch, Covnet
from knotbench.alignments.relatedness import relate, substitution_events
from knotbench.alignments.rfam import published_seeds
from knotbench.alignments.ribosomal import scan
from knotbench.alignments.task import Family, example
from knotbench.alignments.thresholds import Separation
from knotbench.errors import UserError
from knotbench.formats.dotbracket import parse_brackets
from knotbench.knots import pseudoknot_pairs
from knotbench.structure import MIN_SPAN
from knotbench.vienna import probabilities_of
from tests.strategies import has_one_partner_each

alignments = arrays(np.uint8, st.tuples(st.integers(2, 6), st.integers(1, 24)), elements=st.integers(0, 5))


def codes_of(*rows):
    return Alignment(rows, rows).codes()


def test_copies_of_a_sequence_share_its_weight():
    assert relate(codes_of("GGGG", "GGGG", "GGGG", "AAAA")).weights == pytest.approx([1 / 3] * 3 + [1])


@given(alignments)
def test_the_tree_is_a_minimum_spanning_tree(codes):
    distance = 1 + (codes[:, None] != codes).sum(axis=2)
    edges = distance[np.arange(len(codes)), relate(codes).neighbours][1:]
    assert edges.sum() == minimum_spanning_tree(distance).sum()


def test_substitutions_are_counted_by_kind_and_once_per_edge():
    codes = codes_of("GC", "AU", "AU", "GU", "GA", "AC", "GU", "CC", "C-")
    events = substitution_events(codes, np.array([0, 0, 1, 0, 0, 4, 0, 6, 0]), np.array([[0, 1]]))
    assert events.tolist() == [[1, 2, 1, 1, 1]]


def test_context_tells_crossing_from_nesting_and_stops_at_the_alignments_end():
    cells = np.array([[10, 30], [20, 40], [2, 50], [12, 29], [20, 40]])
    found = np.expm1(surroundings(cells, np.float32([1, 0.5, 0.25, 0.125, 1]), np.array([4, 5])))
    assert found[0, :6] == pytest.approx([0.5, 0.5, 0.125, 0.25, 0.125, 0])
    assert not found[4].any()


def test_alignments_in_a_batch_do_not_see_each_other(knotted):
    torch.manual_seed(0)
    network, codes = Covnet(8, 2).eval(), knotted[0].codes()
    graphs = [build_graph(part) for part in (codes, codes[:5, 3:], codes[:, :3], codes[:, ::-1])]
    apart = torch.cat([network(Batch.of([graph])) for graph in graphs], dim=1)
    torch.testing.assert_close(network(Batch.of(graphs)), apart, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("mirrored", [False, True])
def test_labels_mark_the_reference_pairs(knotted, mirrored):
    codes, pairs = knotted[0].codes(), knotted[1]
    graph, labels, _ = example(
        Family(codes, pairs, thermodynamics.fold(codes).thermodynamics), True, mirrored
    )
    marked = graph.columns[graph.cells[labels > 0]]
    assert sorted(
        map(tuple, (codes.shape[1] - 1 - marked[:, ::-1] if mirrored else marked).tolist())
    ) == list(pairs)


@pytest.mark.parametrize("gamma", [0.5, 1, 4])
def test_mea_from_stored_probabilities_is_viennas_own(knotted, gamma):
    codes = knotted[0].codes()
    compound = thermodynamics.ribosum_compound(spell(codes[:, occupied_columns(codes)]))
    found = thermodynamics.most_accurate(probabilities_of(compound), gamma)
    assert found and found == parse_brackets(compound.MEA(gamma)[0])


@pytest.mark.parametrize("name", ["covnet", "covnet-thermo"])
def test_the_shipped_network_finds_a_pseudoknot(knotted, shipped, name):
    alignment, pairs = knotted
    found, _ = predict(name, Query(alignment.codes()), shipped)
    assert pseudoknot_pairs(pairs) and len(set(found) ^ set(pairs)) <= 2


def test_the_shipped_model_is_from_real_data_and_decodes_every_method(shipped):
    assert not shipped.synthetic
    assert list(shipped.decoding) == list(METHODS) == list(SUMMARIES)


@pytest.mark.parametrize("name", METHODS)
def test_empty_columns_only_move_the_pairs(knotted, shipped, name):
    codes = knotted[0].codes()
    plain, _ = predict(name, Query(codes), shipped)
    moved, _ = predict(name, Query(np.insert(codes, [0, 0, 9], GAP, axis=1)), shipped)
    assert plain and moved == tuple((i + 2 + (i >= 9), j + 2 + (j >= 9)) for i, j in plain)


@pytest.mark.parametrize("name", METHODS)
@settings(max_examples=25)
@given(codes=alignments)
def test_any_alignment_gives_a_valid_structure(shipped, name, codes):
    pairs, scores = predict(name, Query(codes), shipped)
    assert np.isfinite(scores.values).all()
    assert has_one_partner_each(pairs) and all(j - i >= MIN_SPAN for i, j in pairs)
    assert np.isin(pairs, occupied_columns(codes)).all()


def test_large_alignments_get_the_fast_method_and_a_refusal_from_the_slow_ones():
    large = Query(np.zeros((1000, 1500), np.uint8))
    assert (default_method(Query(large.codes[:50, :100])), default_method(large)) == (
        "covnet-thermo",
        "covnet",
    )
    METHODS["covnet"].check_size(large)
    with pytest.raises(UserError, match=r"too many for RNAalifold.*use `-m covnet`"):
        METHODS["covnet-thermo"].check_size(large)
    with pytest.raises(UserError, match=r"4,001 columns .* limit of 4,000"):
        METHODS["covnet"].check_size(Query(np.zeros((2, 4001), np.uint8)))


def test_the_shipped_network_recovers_bacterial_ssu(real, shipped):
    rna, codes, _ = next(
        s for s in published_seeds(real / "rfam14.2_seeds.tar.xz") if s.reference.id == "RF00177"
    )
    separation = Separation.of_matrix(scan("covnet", codes, shipped), rna.pairs)
    assert separation.recovered_percent(separation.threshold_at(0.009)) >= 80
