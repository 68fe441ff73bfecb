import numpy as np
import pytest

from knotbench.alignments import ecoli
from knotbench.alignments.alignment import SYMBOLS, Alignment, spell
from knotbench.alignments.column_nets import COMPOSITE, FIRST_RATE, Examples, Net, descend, squared_errors
from knotbench.alignments.formats import read_alignment
from knotbench.alignments.paper import published
from knotbench.alignments.paper.protocol import Annotated, Trial, non_pairs
from knotbench.alignments.paper.tables import composition, weight_shares
from knotbench.alignments.settings import PaperSettings
from knotbench.alignments.thresholds import Separation
from knotbench.config import load_config

SMALL = PaperSettings(sequences=20, columns=99, representatives=5, epochs=60, negatives=300, repeats=1)


@pytest.fixture
def trial(knotted, rng):
    known = Annotated(knotted[0].codes(), knotted[1])
    return Trial(known, known._replace(codes=known.codes[:10]), known, SMALL, rng)


def test_descent_starts_at_zero_follows_the_gradient_and_never_climbs(trial):
    examples = trial.examples[published.PROKARYOTIC]
    path = descend(COMPOSITE, examples, 50)
    nudged = squared_errors(COMPOSITE, np.vstack([np.eye(38), -np.eye(38)]) * 1e-6, examples)
    assert not path[0].any()
    np.testing.assert_allclose(path[1] / FIRST_RATE, (nudged[38:] - nudged[:38]) / 4e-6, atol=1e-5)

    steep = Examples(examples.counts * 1000, ~examples.paired ^ (np.arange(len(examples.paired)) % 3 == 0))
    path = descend(COMPOSITE, steep, 100)
    errors = squared_errors(COMPOSITE, path, steep)
    assert (np.diff(errors) <= 1e-9).all() and errors[-1] < errors[0]
    assert (np.diff(path, axis=0) == 0).all(axis=1).any(), "no step was undone"


def test_non_pairs_cover_every_other_cell_and_no_pair(rng):
    cells = non_pairs(Annotated(np.zeros((2, 4), np.uint8), ((0, 3), (1, 2))), 200, rng)
    assert len(cells) == 200
    assert set(map(tuple, cells.tolist())) == {(0, 1), (0, 2), (1, 3), (2, 3)}


def test_narrowing_drops_the_emptiest_unpaired_columns():
    known = Annotated(Alignment(("a", "b"), ("A--CUG-", "---C-G-")).codes(), ((1, 5),)).narrowed(4)
    assert (spell(known.codes), known.pairs) == (["A-CG", "--CG"], ((1, 3),))


def test_untruncated_sequences_may_have_inner_gaps():
    codes = np.array(
        [[SYMBOLS.index(symbol) for symbol in row] for row in ("-G-AC-", "--AACA", "GGAA--", "A-AA-A")]
    )
    assert np.array_equal(Annotated(codes, ((1, 4),)).untruncated().codes, codes[[0, 3]])


def test_no_example_is_scored_by_a_net_that_trained_on_it(knotted, trial):
    known = Annotated(knotted[0].codes(), knotted[1])
    other = Trial(known, known._replace(codes=known.codes[:10]), known, SMALL, np.random.default_rng(0))
    name = published.PROKARYOTIC
    other.examples[name].paired[0] = False
    before, after = trial.held_out_sums(name), other.held_out_sums(name)
    assert list(before == after) == list(trial.folds[name] == trial.folds[name][0])


def test_generalisation_scales_every_example_to_the_prokaryotic_total(trial):
    assert set(trial.examples[published.COMBINED].counts.sum(axis=(0, 1))) == {10, 20}
    assert set(trial.scaled(published.COMBINED).counts.sum(axis=(0, 1))) == {20}


def test_scaling_a_net_is_scaling_its_counts(trial):
    net, counts = trial.nets(published.PROKARYOTIC)[0], trial.large.counts
    np.testing.assert_allclose(net.scaled(3.5).sums(counts), net.sums(3.5 * counts))


def test_the_papers_weights_give_about_its_weight_shares():
    order = [published.ORDER.index(symbol) for symbol in SYMBOLS]
    weights = [*np.array(published.WEIGHTS)[np.ix_(order, order)].ravel(), published.INFORMATION_WEIGHT, 0]
    shares = weight_shares(Net(COMPOSITE, np.array(weights)))
    assert shares == pytest.approx(published.WEIGHT_SHARES[published.PROKARYOTIC], abs=3.1)


def test_composition_is_a_share_of_counts_and_information_together():
    counts = np.zeros((6, 6, 1))
    counts[SYMBOLS.index("G"), SYMBOLS.index("C")] = counts[-1, -1] = 5  # One bit for each of ten rows.
    assert composition(Examples(counts, np.ones(1, bool))) == pytest.approx([25, 50, 25])


def test_a_threshold_lets_no_more_false_positives_pass_than_allowed():
    scores = np.array([[9, 1, 2, 7], [9, 9, 2, 3], [9, 9, 9, 2.5], [9, 9, 9, 9]], np.float32)
    separation = Separation.of_matrix(scores, ((0, 3), (2, 3)))
    assert separation.unpaired.tolist() == [1, 2, 2, 3]
    found = [separation.threshold_at(percent) for percent in (0, 25, 50)]
    assert [separation.false_percent(threshold) for threshold in found] == [0, 25, 25]
    assert [separation.recovered_percent(threshold) for threshold in found] == [50, 100, 100]


@pytest.fixture(scope="module")
def greengenes(real):
    codes = read_alignment(real / "85_otus.pynast.fasta.gz").codes()
    return codes, ecoli.renumber(ecoli.read_ecoli(real / "ssu-align_crw_seeds.tar.xz"), codes)


def test_e_coli_is_renumbered_as_in_the_reference_table(real, greengenes):
    assert greengenes[1] == ecoli.load_renumbering(real / "85_otus.ecoli_pairs.tsv")


def test_the_composite_net_reaches_the_papers_accuracy_and_weight_on_mi(greengenes):
    settings = load_config({"preset": "alignments"}).alignments.paper
    ssu = Annotated(greengenes[0], tuple(greengenes[1].values())).narrowed(settings.columns)
    unused = Annotated(ssu.codes[:2], ssu.pairs)
    trials = [Trial(ssu, unused, unused, settings, np.random.default_rng([0, k])) for k in range(3)]
    both = np.mean([trial.cross_validated(published.PROKARYOTIC, COMPOSITE)[2] for trial in trials])
    assert both == pytest.approx(96, abs=1.5)
    net = trials[0].nets(published.PROKARYOTIC)[0]
    assert net.weights[-2] == pytest.approx(published.INFORMATION_WEIGHT, rel=0.5)
