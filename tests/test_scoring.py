import math
from dataclasses import replace

import pytest
from hypothesis import given

from knotbench.errors import UserError
from knotbench.formats.dotbracket import parse_brackets
from knotbench.formats.reader import PREDICTIONS, Needs, read
from knotbench.matching import matched
from knotbench.scoring import METRICS, Convention, count, count_knots, score, score_matched
from knotbench.structure import CANONICAL, Rna
from tests.strategies import rnas

ALL = Convention("all")
HAIRPIN = Rna("a", "GGGAAAAACCCU", parse_brackets("((((...).)))"), "x")


def test_by_hand():
    predicted = ((0, 11), (1, 10), (4, 8))
    assert count(HAIRPIN, predicted)[:4] == (2, 1, 1, 62)  # The A-A pair of the reference does not count.
    scores = score([HAIRPIN], [predicted])
    assert scores["sty"] == scores["ppv"] == pytest.approx(2 / 3)
    assert scores["mcc"] == pytest.approx((2 * 62 - 1) / math.sqrt(3 * 63 * 63 * 3))
    assert score([HAIRPIN], [predicted], ALL)["sty"] == 0.5


def test_slippage_allows_one_base_on_one_side():
    predicted = ((2, 8), (3, 10))
    assert score([HAIRPIN], [predicted], Convention(slippage=True))["ppv"] == 0.5
    assert score([HAIRPIN], [predicted])["ppv"] == 0


def test_empty_structures():
    bare = replace(HAIRPIN, pairs=())
    for reference, predicted, expected in ((HAIRPIN, (), 0), (bare, HAIRPIN.pairs, 0), (bare, (), 1)):
        assert [score([reference], [predicted])[name] for name in METRICS] == [expected] * 4


def test_averages():
    references = [HAIRPIN, HAIRPIN, replace(HAIRPIN, pairs=((0, 11),), type="y")]
    predictions = [(), (), ((0, 11),)]
    sensitivities = [
        score(references, predictions, Convention(average=average))["sty"]
        for average in ("sequence", "family", "pooled")
    ]
    assert sensitivities == pytest.approx([1 / 3, 1 / 2, 1 / 7])
    with pytest.raises(UserError, match="needs a type"):
        score([replace(HAIRPIN, type="")], [()], Convention(average="family"))


@given(rnas())
def test_a_perfect_prediction_scores_one(rna):
    assert [score([rna], [rna.pairs], ALL)[name] for name in METRICS] == [1] * 4


def test_knot_counts_do_not_depend_on_which_helix_is_the_knot():
    reference = parse_brackets("(((..[[..)))..]]")
    assert count_knots(reference, parse_brackets("(....[[....)..]]"), 16)[:3] == (2, 0, 0)
    assert count_knots(reference, parse_brackets("(((.[....)))...]"), 16)[:3] == (0, 1, 2)
    assert count_knots(reference, parse_brackets("(((......)))...."), 16, all_crossing=True)[:3] == (3, 0, 2)


def f1(references, predictions):
    by_id = {rna.id: rna for rna in predictions}
    return round(score_matched(matched([r for r in references if r.id in by_id], by_id), ALL)["f1"], 6)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("RNAfold", (0.508013, 0.507972, 0.491486)),
        ("LinearPartition-C", (0.547173, 0.545498, 0.526010)),
        ("MXfold2", (0.502317, 0.500753, 0.481422)),
        ("UFold", (0.579879, 0.577560, 0.557782)),
        ("REDfold", (0.620637, 0.616692, 0.592807)),
        ("sincFold", (0.631124, 0.627186, 0.599260)),
    ],
)
def test_published_ts0_scores(shared, method, expected):
    everything = read(shared / "data/bprna/TS0.dbn")
    brackets = (shared / "data/bprna/TS0.dbn").read_text().splitlines()[2::3]
    canonical = [
        replace(
            rna, pairs=tuple((i, j) for i, j in rna.pairs if rna.sequence[i] + rna.sequence[j] in CANONICAL)
        )
        for rna in everything
    ]
    round_only = [
        replace(rna, pairs=tuple(pair for pair in rna.pairs if text[pair[0]] == "("))
        for rna, text in zip(canonical, brackets, strict=True)
    ]
    rows = Needs(sequence=False, where={"method": method})
    predictions = read(shared / "data/predictions/ts0_six_methods.csv.gz", rows)
    assert (
        tuple(f1(references, predictions) for references in (round_only, canonical, everything)) == expected
    )


@pytest.mark.parametrize(
    ("method", "expected"),
    [("RNAfold", 0.580646), ("LinearPartitionC", 0.618335), ("IPKnot", 0.612145), ("ProbKnot", 0.576392)],
)
def test_published_archiveii_scores(shared, method, expected):
    predictions = read(shared / f"data/predictions/archiveii_{method}.csv.gz", PREDICTIONS)
    assert f1(read(shared / "data/archiveii/archiveII.dbn"), predictions) == expected
