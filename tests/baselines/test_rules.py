import random

import pytest
import torch

from knotbench.baselines import cofold, ipknot
from knotbench.baselines.probknot import without_short_helices
from knotbench.dmfold.ibpmp import correct
from knotbench.dmfold.task import Network, windows
from knotbench.formats.dotbracket import parse_brackets
from knotbench.sparse import Sparse
from knotbench.structure import canonical_pairs
from knotbench.symbols import SYMBOLS
from knotbench.training.lstm import one_hot
from tests.strategies import has_one_partner_each, is_nested


def tags(text):
    return [SYMBOLS.index(symbol) for symbol in text]


def test_probknot_counts_a_helix_through_a_bulge():
    assert without_short_helices(parse_brackets("((.(...)))..((...))"), 3) == parse_brackets("((.(...)))")
    assert without_short_helices(parse_brackets("((..(...)))"), 3) == ()


def test_ipknot_keeps_a_knot_and_drops_a_lone_pair():
    knot = parse_brackets("((..[[..))..]]")
    assert ipknot.decode(Sparse.of([*knot, (20, 30)], [0.9, 0.9, 0.25, 0.25, 0.9]), [2, 4]) == knot


@pytest.mark.parametrize("seed", range(10))
def test_cofold_and_ibpmp_give_valid_structures(seed):
    rng = random.Random(seed)
    sequence = "".join(rng.choices("ACGUACGUN", k=90))
    folded = cofold.fold(sequence, 0.5, 640)
    corrected = correct(sequence, [tag for tag in rng.choices(range(7), k=30) for _ in range(3)])
    assert folded
    assert is_nested(folded)
    for pairs in (folded, corrected):
        assert has_one_partner_each(pairs)
        assert canonical_pairs(sequence, pairs) == pairs


@pytest.mark.parametrize(
    ("sequence", "tagged", "expected"),
    [
        ("GGGGAAUUUAACCCCAAAAA", "((((..[[[..))))..]]]", "((((..[[[..))))..]]]"),
        ("GGAGCAAAAGCCC", "((.((....))))", "((.((....))))"),
        ("AGCGCGAAAACGCGCA", ".((((......)))))", ".(((((....)))))."),
        ("GGGGAAAAAAAA", "((((....))))", "............"),
    ],
    ids=["knot", "bulge", "slipped tags are mended and extended", "no pairs possible"],
)
def test_ibpmp(sequence, tagged, expected):
    assert correct(sequence, tags(tagged)) == parse_brackets(expected)


@pytest.mark.parametrize("length", [1, 299, 300, 301, 400, 401, 486, 1234])
def test_dmfolds_windows_cover_each_base_once(length):
    assert [base for window, kept in windows(length) for base in range(length)[window][kept]] == [
        *range(length)
    ]


def test_dmfolds_tags_do_not_depend_on_the_batch():
    network, short = Network(hidden=8, layers=2).eval(), one_hot("GGGAAACCC")
    torch.testing.assert_close(network([short, one_hot("ACGU" * 9)])[0, :9], network([short])[0])
