from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.decoders import greedy
from knotbench.errors import UserError
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.grafts import Grafts, load_grafts, save_grafts
from knotbench.graftfold.library import Library
from knotbench.graftfold.search import SHORTLISTED, find_grafts, training_grafts
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.structure import Rna, canonical_pairs, encode
from tests.strategies import rnas

NOTHING = Sparse.certain(())


def test_relatives_give_their_structure_knots_included(evidence):
    others = list(generate(Synthetic(families=4, members=5, sample=1)))
    grafts = [evidence(rna.sequence)[2] for rna in others]
    votes = [greedy(one.vote(encode(rna.sequence)), 0.4) for rna, one in zip(others, grafts, strict=True)]
    assert score(others, votes)["f1"] > 0.95
    assert [one.nearest.split("_")[0] for one in grafts] == [rna.type for rna in others]


def test_the_one_relative_is_found_among_many_strangers(families):
    random, relative = np.random.default_rng(0), families[0]
    letters = random.choice(list("ACGU"), (5 * SHORTLISTED, len(relative.sequence)))
    library = Library.of([*(Rna(str(k), "".join(row)) for k, row in enumerate(letters)), relative])
    grafts = find_grafts(library, "NN" + relative.sequence, NOTHING)
    assert grafts.nearest == relative.id
    assert grafts.similarity == pytest.approx(1 - 2 / (len(relative.sequence) + 2))
    assert greedy(grafts.vote(encode("NN" + relative.sequence)), 0.5) == tuple(
        (i + 2, j + 2) for i, j in relative.pairs
    )


def test_a_training_rna_is_never_its_own_template(families):
    copies = [replace(rna, id=f"copy of {rna.id}") for rna in families]
    library = Library.of(families + copies)
    strangers = 0
    for rna in families:
        probabilities = turner_probabilities(rna.sequence)
        assert find_grafts(library, rna.sequence, probabilities).similarity == 1
        near, far = training_grafts(library, rna, probabilities)
        assert near.similarity < 1 and far.similarity < 1
        assert near.nearest.startswith(rna.type)
        strangers += not far.nearest.startswith(rna.type)
    assert 0.4 < strangers / len(families) < 0.9


def test_an_only_rna_has_no_templates(families):
    for grafts in training_grafts(Library.of(families[:1]), families[0], NOTHING):
        assert grafts.partners.shape == (0, len(families[0].sequence))
        assert grafts.remarks() == {"nearest_template": "", "similarity": ""}


@given(st.lists(rnas(), min_size=1, max_size=5), rnas())
def test_votes_are_canonical_shares_for_any_library(templates, query):
    grafts = find_grafts(Library.of(templates), query.sequence, NOTHING)
    vote = grafts.vote(encode(query.sequence))
    assert canonical_pairs(query.sequence, vote.pairs()) == vote.pairs()
    assert (np.bincount(vote.cells.ravel(), vote.values.repeat(2)) < 1.0001).all()
    for partners in grafts.partners:
        paired = np.flatnonzero(partners >= 0)
        assert np.array_equal(partners[partners[paired]], paired)


def test_grafts_and_library_survive_their_files(tmp_path, families, library, evidence):
    sequence, probabilities, grafts = evidence(families[3].sequence[2:])
    library.save(tmp_path / "library.npz")
    again = find_grafts(Library.load(tmp_path / "library.npz"), sequence, probabilities)
    save_grafts(tmp_path / "some.npz", {"none": Grafts.none(7), "some": again})
    save_grafts(tmp_path / "empty.npz", {})
    stored = load_grafts([tmp_path / "some.npz", tmp_path / "empty.npz"])
    np.testing.assert_equal(stored, {"none": Grafts.none(7), "some": grafts})


def test_an_empty_library_is_refused():
    with pytest.raises(UserError, match="at least one RNA"):
        Library.of([])
