import itertools

import numpy as np
import pytest

from knotbench.graftfold import align as aligner
from knotbench.graftfold.align import LANES, UNPAIRED, Templates, align


def random_case(seed):
    random = np.random.default_rng(seed)
    length, count = random.integers(1, 14), random.integers(1, LANES + 8)
    codes = random.integers(0, 5, length).astype(np.uint8)
    # High enough for gaps to pay at these lengths.
    profile = random.integers(-25, 40, (length, 8)).astype(float)
    bases, states, clashes = (random.integers(0, top, (count, 14)).astype(np.uint8) for top in (5, 3, 16))
    return codes, profile, Templates(bases, states, random.integers(1, 14, count)), clashes


def costs(codes, profile, templates, clashes, lane):
    bases, states = templates.bases[lane], templates.states[lane]
    match = profile[:, bases] + profile[:, 5 + states] - aligner.CLASH * (clashes[lane] >> codes[:, None] & 1)
    return match, np.where(states == UNPAIRED, aligner.GAP_OPEN_LOOP, aligner.GAP_OPEN_HELIX)


def plain_score(match, opening, length):
    """Every gap length tried at every cell."""
    best = np.zeros((len(match) + 1, length + 1))
    for i, k in itertools.product(range(1, len(match) + 1), range(1, length + 1)):
        options = [best[i - 1, k - 1] + match[i - 1, k - 1]]
        options += [best[i - n, k] - opening[k - 1] - (n - 1) * aligner.GAP_EXTEND for n in range(1, i + 1)]
        options += [best[i, k - n] - opening[k - n] - (n - 1) * aligner.GAP_EXTEND for n in range(1, k + 1)]
        best[i, k] = max(options)
    return max(best[-1].max(), best[:, -1].max())


@pytest.mark.parametrize("seed", range(12))
def test_scores_are_optimal_and_alignments_ordered(seed):
    case = random_case(seed)
    scores, mappings = align(*case)
    assert np.array_equal(scores, align(*case, trace=False)[0])
    for lane, length in enumerate(case[2].lengths):
        match, opening = costs(*case, lane)
        assert scores[lane] == plain_score(match, opening, length)
        rows = np.flatnonzero(mappings[lane] >= 0)
        columns = mappings[lane, rows]
        assert (np.diff(columns) > 0).all() and (columns < length).all()
        assert match[rows, columns].sum() >= scores[lane]


def against(query, template):
    profile = np.hstack([np.where(np.eye(5), 10.0, -10.0)[query], np.zeros((len(query), 3))])
    return align(query, profile, Templates(template[None], 0 * template[None], np.array([len(template)])))


def test_an_insertion_and_a_deletion_are_found():
    left, middle, right = np.random.default_rng(0).integers(0, 3, (3, 20)).astype(np.uint8)
    extra = np.full(4, 3, np.uint8)
    scores, mappings = against(np.r_[left, extra, middle, right], np.r_[left, middle, extra, right])
    assert mappings[0].tolist() == [*range(20), -1, -1, -1, -1, *range(20, 40), *range(44, 64)]
    assert scores[0] == 600 - 2 * (aligner.GAP_OPEN_LOOP + 3 * aligner.GAP_EXTEND)


def test_long_alignments_do_not_overflow():
    codes = np.random.default_rng(0).integers(0, 4, 3_400).astype(np.uint8)
    scores, mappings = against(codes, codes)
    assert scores[0] == 34_000
    assert mappings[0].tolist() == list(range(3_400))
