import itertools
from dataclasses import replace

import numpy as np
import pytest
import RNA
import torch
from hypothesis import given
from hypothesis import strategies as st

from knotbench.formats.dotbracket import parse_brackets
from knotbench.graftfold.decode import decode
from knotbench.graftfold.energy import partition as role
from knotbench.graftfold.energy.network import EnergyModel, join
from knotbench.graftfold.energy.partition import Terms, expected_counts
from knotbench.graftfold.energy.task import cross_fit
from knotbench.graftfold.energy.turner import (
    LONGEST_SPAN,
    THERMAL_ENERGY,
    stackable_pairs,
    turner_probabilities,
    turner_scores,
)
from knotbench.scoring import score
from knotbench.structure import encode


def nested_structures(cells):
    for size in range(len(cells) + 1):
        for chosen in itertools.combinations(cells, size):
            if all(
                j < k or (m < j and i < k) for (i, j), (k, m) in itertools.combinations(sorted(chosen), 2)
            ):
                yield sorted(chosen)


def branches(structure, start, end):
    found = []
    for i, j in structure:
        if start < i and j < end:
            found.append((i, j))
            start = j
    return found


def readings(structure, index):
    """For each part of a structure, the lists of terms that can score it: a loop with one branch has two."""
    choices = [[[("roles", (index(pair), role.EXTERIOR))]] for pair in branches(structure, -1, np.inf)]
    for i, j in structure:
        own, inner = index((i, j)), branches(structure, i, j)
        choices.append([[("roles", (own, role.PAIRED))]])
        if (i - 1, j + 1) not in structure:
            run = next(n for n in itertools.count(1) if (i + n, j - n) not in structure)
            choices.append([[("helices", min(run, role.HELIX_LENGTHS) - 1)]])
        closes = [role.HAIRPIN, role.CLOSES_LONG, role.CLOSES_MULTI][min(len(inner), 2)]
        ways = [[("roles", (own, closes)), *(("roles", (index(pair), role.BRANCH)) for pair in inner)]]
        if len(inner) == 1:
            left, right = inner[0][0] - i - 1, j - inner[0][1] - 1
            if left == right == 0:
                ways.append([("roles", (own, role.STACK))])
            elif max(left, right) < role.SIDES:
                if max(left, right) < role.SMALL:
                    outer, within = role.STACK + role.SMALL * left + right, role.IN_SMALL
                elif min(left, right) <= 1:
                    outer, within = role.CLOSES_NARROW, role.IN_NARROW
                else:
                    outer, within = role.CLOSES_WIDE, role.IN_WIDE
                ends = [("roles", (own, outer)), ("roles", (index(inner[0]), within))]
                ways.append([*ends, ("loops", (left, right))])
        choices.append(ways)
    return choices


@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_those_of_listing_every_structure(seed):
    rng = np.random.default_rng(seed)
    if seed:
        cells = {tuple(sorted(rng.choice(45, 2, replace=False).tolist())) for _ in range(4)}
        cells |= {(i + a, j - b) for i, j in sorted(cells) for a, b in rng.integers(1, 4, (2, 2)).tolist()}
    else:
        cells = {(0, 44), (30, 40), *((2 + n, 25 - n) for n in range(8))}
    cells = sorted(((i, j) for i, j in cells if j - i > 3), key=lambda pair: pair[::-1])
    shapes = (len(cells), role.ROLES), (role.SIDES, role.SIDES), role.HELIX_LENGTHS
    scores = Terms(*(rng.normal(size=shape) for shape in shapes))
    # A stacked pair is no long loop, in any model that is used.
    scores.roles[[(i + 1, j - 1) in cells for i, j in cells], role.CLOSES_LONG] = -80

    expected, total = Terms(*map(np.zeros, shapes)), 0
    for structure in nested_structures(cells):
        for ways in itertools.product(*readings(structure, cells.index)):
            terms = [term for way in ways for term in way]
            weight = np.exp(sum(getattr(scores, part)[place] for part, place in terms))
            total += weight
            for part, place in terms:
                getattr(expected, part)[place] += weight
    for found, wanted in zip(expected_counts(np.array(cells), scores), expected, strict=True):
        np.testing.assert_allclose(found, wanted / total, atol=1e-9)


def test_structures_have_viennarnas_energies():
    rng, compared = np.random.default_rng(0), 0
    for _ in range(200):
        sequence = "N" + "".join(rng.choice(list("ACGU"), 100)) + "N"
        brackets, energy = RNA.fold(sequence)
        structure = list(parse_brackets(brackets))
        terms = [term for ways in readings(structure, structure.index) for term in ways[-1]]
        is_long = any(part == "roles" and place[1] == role.CLOSES_LONG for part, place in terms)
        sides = [sorted(place) for part, place in terms if part == "loops"]
        if not is_long and not any(pair == [2, 3] or (pair[0] == 1 and pair[1] > 2) for pair in sides):
            scores = turner_scores(encode(sequence), np.array(structure))
            total = sum(getattr(scores, part)[place] for part, place in terms)
            assert -total * THERMAL_ENERGY / 100 == pytest.approx(energy, abs=0.02), sequence
            compared += 1
    assert compared > 80


def test_a_helix_too_stable_for_floating_point_is_still_found():
    half = "".join(np.random.default_rng(0).choice(list("GC"), 295))
    sequence = half + "GAAA" + half[::-1].translate(str.maketrans("GC", "CG"))
    found = decode(turner_probabilities(sequence, softening=1.0))
    assert found == tuple((i, len(sequence) - 1 - i) for i in range(len(half)))


def test_a_long_rna_folds_all_along_within_the_longest_span():
    sequence = "".join(np.random.default_rng(0).choice(list("ACGU"), 2 * LONGEST_SPAN))
    probabilities = turner_probabilities(sequence)
    paired = np.bincount(probabilities.cells.ravel(), probabilities.values.repeat(2), len(sequence))
    assert paired.max() < 1.0001 and paired.reshape(6, -1).mean(axis=1).min() > 0.3
    assert LONGEST_SPAN / 2 < np.diff(probabilities.cells).max() <= LONGEST_SPAN


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = EnergyModel()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    return model


@given(sequences=st.lists(st.text("ACGUACGUN", min_size=1, max_size=50), min_size=2, max_size=3))
def test_joined_rnas_fold_as_they_do_alone(sequences):
    model = EnergyModel()
    torch.nn.init.normal_(model.tables, generator=torch.Generator().manual_seed(0))
    rnas = [(sequence, stackable_pairs(encode(sequence))) for sequence in sequences]
    with torch.no_grad():
        np.testing.assert_allclose(model(join(rnas)), torch.cat([model(join([r])) for r in rnas]), atol=1e-4)


def test_gradients_match_finite_differences(model, families):
    sequence = families[0].sequence
    strands = join([(sequence, turner_probabilities(sequence).cells)])
    emphasis = torch.randn(len(strands.cells))
    (model(strands) @ emphasis).backward()
    for weight in model.parameters():
        step, ends = 0.003 * weight.grad / weight.grad.norm(), []
        with torch.no_grad():
            for move in (step, -2 * step, step):
                weight += move
                ends.append(model(strands) @ emphasis)
        assert float(ends[0] - ends[1]) / 0.006 == pytest.approx(float(weight.grad.norm()), rel=0.03)


def fitted(rnas):
    torch.manual_seed(0)
    model = EnergyModel()
    return model, cross_fit(model, rnas)


def test_training_helps_and_no_rna_is_judged_by_a_model_that_saw_its_family(families):
    def f1(model):
        folded = (model.refine(rna.sequence, turner_probabilities(rna.sequence)) for rna in families)
        return score(families, list(map(decode, folded)))["f1"]

    model, held_out = fitted(families)
    assert f1(model) > f1(EnergyModel())

    changed = families[0].group
    _, again = fitted(
        [replace(rna, pairs=rna.pairs[:3]) if rna.group == changed else rna for rna in families]
    )
    same = {
        r.group for r in families if np.array_equal(held_out[r.sequence].values, again[r.sequence].values)
    }
    assert changed in same and families[20].group not in same


def test_rnas_with_no_labels_or_no_pairs_can_be_trained_on(families):
    rnas = [replace(rna, type="", family="") for rna in families[:4]]
    rnas += [replace(rnas[0], sequence="AAAA", pairs=())] * 20
    model, probabilities = fitted(rnas)
    assert probabilities.keys() == {rna.sequence for rna in rnas}
    assert model.tables.isfinite().all() and model.tables.any()
