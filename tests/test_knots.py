from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from knotbench.formats.dotbracket import parse_brackets
from knotbench.knots import crossing_pairs, heaviest_nested, levels, pseudoknot_pairs
from knotbench.structure import as_pairs
from tests.strategies import cross, has_one_partner_each, is_nested

# Bases may have several partners, as in imported predictions.
any_pairs = st.lists(st.sets(st.integers(0, 14), min_size=2, max_size=2), max_size=9).map(as_pairs)


def subsets(items):
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


@given(any_pairs)
def test_crossing_pairs_are_those_that_cross_another(pairs):
    assert crossing_pairs(pairs) == tuple(a for a in pairs if any(cross(a, b) for b in pairs))


@given(any_pairs)
def test_what_is_not_a_knot_is_a_largest_nested_subset(pairs):
    rest = set(pairs) - set(pseudoknot_pairs(pairs))
    assert is_nested(rest)
    assert len(rest) == max(len(chosen) for chosen in subsets(pairs) if is_nested(chosen))


@given(any_pairs)
def test_levels_partition_the_pairs_into_nested_sets(pairs):
    layers = levels(pairs)
    assert sorted(pair for layer in layers for pair in layer) == list(pairs)
    assert all(map(is_nested, layers))


@given(any_pairs, st.lists(st.integers(1, 9), min_size=9, max_size=9))
def test_heaviest_nested_matches_brute_force(pairs, weights):
    weight = dict(zip(pairs, weights, strict=False))
    allowed = [chosen for chosen in subsets(pairs) if is_nested(chosen) and has_one_partner_each(chosen)]
    found = tuple(pairs[index] for index in heaviest_nested(pairs, weights))
    assert found in allowed
    assert sum(map(weight.get, found)) == max(sum(map(weight.get, chosen)) for chosen in allowed)


def test_of_two_equal_helices_the_later_is_the_knot():
    assert pseudoknot_pairs(parse_brackets("[[..((..]]..))")) == ((4, 13), (5, 12))
