import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from knotbench.graftfold.batch import collate
from knotbench.graftfold.decode import decode, expected_f1
from knotbench.graftfold.grafts import Grafts
from knotbench.graftfold.graph import build_graph
from knotbench.graftfold.network import Panel
from knotbench.graftfold.task import pair_probabilities
from knotbench.sparse import Sparse
from knotbench.structure import canonical_pairs
from tests.strategies import has_one_partner_each

sequences = st.text("ACGUACGUACGUN", min_size=1, max_size=60)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return Panel(width=8, rounds=3, families=4).eval()


@given(sequences=st.lists(sequences, min_size=2, max_size=3), alone=st.integers(0, 4))
def test_a_prediction_does_not_depend_on_its_batch(network, evidence, sequences, alone):
    gathered = [evidence(sequence) for sequence in sequences]
    graphs = [
        build_graph(sequence, probabilities, Grafts.none(len(sequence)) if place == alone else grafts)
        for place, (sequence, probabilities, grafts) in enumerate(gathered)
    ]
    with torch.no_grad():
        together = network(collate(graphs))
    apart = np.concatenate([pair_probabilities(network, graph).values for graph in graphs])
    np.testing.assert_allclose(together, apart, atol=1e-5)


@given(sequence=sequences)
def test_any_sequence_gets_probabilities_and_a_valid_structure(network, evidence, sequence):
    probabilities = pair_probabilities(network, build_graph(*evidence(sequence)))
    assert ((probabilities.values >= 0) & (probabilities.values <= 1)).all()
    assert canonical_pairs(sequence, probabilities.pairs()) == probabilities.pairs()
    assert has_one_partner_each(decode(probabilities))


def test_candidates_hold_the_knots_that_only_templates_know(families, evidence):
    missed = {"with templates": 0, "without": 0}
    for rna in families[20:40]:
        sequence, probabilities, grafts = evidence(rna.sequence)
        for case, offered in zip(missed, (grafts, Grafts.none(len(sequence))), strict=True):
            cells = build_graph(sequence, probabilities, offered).cells.tolist()
            missed[case] += len(set(rna.pairs).difference(map(tuple, cells)))
    assert missed["with templates"] == 0 < missed["without"]


def test_the_cutoff_follows_confidence():
    helix, doubtful = [(k, 40 - k) for k in range(8)], (15, 25)
    sure, unsure = (Sparse.of([*helix, doubtful], [p] * 8 + [0.3]) for p in (1.0, 0.3))
    assert expected_f1(sure) == pytest.approx(16 / 16.3)
    assert doubtful not in decode(sure)
    assert doubtful in decode(unsure)
    assert decode(Sparse.certain(())) == ()
