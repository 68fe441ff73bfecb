"""An RNA as a graph: its bases, and the few candidate pairs that thermodynamics or a template supports."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.graftfold.grafts import GAP, NO_PARTNER, PARTNER_LOST, TRAITS, Grafts
from knotbench.sparse import Sparse
from knotbench.structure import CAN_PAIR, MIN_SPAN, UNKNOWN, encode

Array = NDArray[Any]

PROBABILITY_FLOOR, VOTE_FLOOR, STRONG = 0.001, 0.01, 0.05
SHARP, BROAD = 0.3, 1.5
"""Vote temperatures: nearly the best template alone, and most of them."""
LONGEST_RUN, LONGEST_LOOP, WINDOW = 6, 15, 4
LETTERS = UNKNOWN + 1
TOKENS = LETTERS**2 + 2 * LETTERS**4 + LONGEST_LOOP + MIN_SPAN + 1
BASE_FEATURES, PAIR_FEATURES, BALLOT_FEATURES, TEMPLATE_FEATURES = 20, 14, 3, 2 * len(TRAITS) + 3
GENERAL_BASE_FEATURES, GENERAL_PAIR_FEATURES, GENERAL_TOKENS = 13, 12, 1
"""How many of the first features hold no motif, length or place by which to recognise a family."""


class Graph(NamedTuple):
    """Candidates are sorted along helices, so a pair's stacked inner neighbour is the next one."""

    bases: Array
    """(L, BASE_FEATURES)."""
    cells: Array
    """(E, 2): each candidate's i and j."""
    pairs: Array
    """(E, PAIR_FEATURES). The first is ViennaRNA's probability, the second the vote scaled by trust."""
    tokens: Array
    """(E, 4): the pair's letters alone, with its inner and with its outer neighbours; and its loop size."""
    templates: Array
    """(K, TEMPLATE_FEATURES). The first is half its merit less the best one's."""
    ballots: Array
    """(B, 2): a template, and a candidate that it has."""
    ballot_features: Array
    """(B, BALLOT_FEATURES)."""
    merit: float
    """Of the best template."""


class _Grid(NamedTuple):
    """Keys for cells that sort by i + j and then by i, so that the pair (i + 1, j - 1) has key + 1."""

    length: int

    def keys(self, i: Array, j: Array) -> Array:
        return (i.astype(np.int64) + j) * self.length + i

    def cells(self, keys: Array) -> tuple[Array, Array]:
        diagonal, i = np.divmod(keys, self.length)
        return i, diagonal - i


def _locate(sorted_keys: Array, keys: Array) -> Array:
    """Each key's index, or len(sorted_keys) if it is absent."""
    found = np.searchsorted(sorted_keys, keys)
    return np.where(np.append(sorted_keys, -1)[found] == keys, found, len(sorted_keys))


def _pairable(padded: Array, i: Array, j: Array) -> Array:
    """`padded` has unknown bases after the end, which negative positions reach too."""
    return CAN_PAIR[padded[i], padded[j]] & (j - i >= MIN_SPAN)


def _candidates(grid: _Grid, padded: Array, supports: list[tuple[Sparse, float]]) -> Array:
    found = []
    for support, floor in supports:
        keys = grid.keys(*support.cells.T)
        strong = keys[support.values > STRONG]
        found += [keys[support.values > floor], strong - 1, strong + 1]
    keys = np.unique(np.concatenate(found))
    return keys[_pairable(padded, *grid.cells(keys))]


def _tokens(padded: Array, i: Array, j: Array) -> Array:
    own, inner, outer = (padded[i + step] * LETTERS + padded[j - step] for step in (0, 1, -1))
    loop = np.minimum(j - i, LONGEST_LOOP + MIN_SPAN)
    tokens = np.stack([own, own * LETTERS**2 + inner, own * LETTERS**2 + outer, loop], axis=1)
    return (tokens + np.cumsum([0, LETTERS**2, LETTERS**4, LETTERS**4])).astype(np.int16)


def _template_features(grafts: Grafts) -> Array:
    merit = grafts.merit()[:, None]
    traits = (grafts.traits - [4, 0.7, 0.4, 0.6, 0.9, 0.9, 0.5]) * [0.5, 4, 4, 5, 5, 5, 4]
    behind = merit - merit[:1]
    return np.hstack([behind / 2, np.exp(behind), merit / 4 - 4, traits, traits - traits[:1]])


def _local_identity(identical: Array) -> Array:
    """(K, L): the share of identical bases within WINDOW of each position."""
    totals = np.cumsum(identical, axis=1, dtype=np.int16)
    places = np.arange(identical.shape[1])
    first, last = np.maximum(places - WINDOW, 0), np.minimum(places + WINDOW, len(places) - 1)
    return (totals[:, last] - totals[:, first] + identical[:, first]) / (last - first + 1).astype(np.float32)


def build_graph(sequence: str, probabilities: Sparse, grafts: Grafts) -> Graph:
    codes, length = encode(sequence), len(sequence)
    padded, grid = np.append(codes, [UNKNOWN] * (LONGEST_RUN + 1)), _Grid(length)
    keys = _candidates(grid, padded, [(probabilities, PROBABILITY_FLOOR), (grafts.vote(codes), VOTE_FLOOR)])
    (i, j), count = grid.cells(keys), len(keys)

    def total(candidate: Array, values: Array) -> Array:
        return np.bincount(candidate, values, count + 1)[:count]

    thermodynamic = total(_locate(keys, grid.keys(*probabilities.cells.T)), probabilities.values)
    template, *ends = grafts.ballots(codes)
    candidate = _locate(keys, grid.keys(*ends))
    template, candidate = template[candidate < count], candidate[candidate < count]
    weights = np.stack([grafts.weights(), grafts.weights(SHARP), grafts.weights(BROAD)])
    votes = np.stack([total(candidate, weight[template]) for weight in weights])
    merit = float(grafts.merit().max(initial=0))
    trust = 1 / (1 + np.exp(8 - merit / 2))

    steps = np.arange(1, LONGEST_RUN + 1)[:, None]
    inner_run, outer_run = (
        np.logical_and.accumulate(_pairable(padded, i + step, j - step)).mean(axis=0)
        for step in (steps, -steps)
    )
    letters = np.minimum(grafts.letters, UNKNOWN)
    pairs_in_relatives = weights[2] @ CAN_PAIR.ravel()[letters[:, i] * LETTERS + letters[:, j]]
    pairs = [thermodynamic, votes[0] * trust, *votes, np.sqrt(thermodynamic), np.sqrt(votes[2])]
    pairs += [np.log(thermodynamic + 1e-4) / 4 + 1, inner_run, outer_run, pairs_in_relatives * trust]
    pairs += [np.log(j - i) / 2 - 1.5, (j - i) / length, np.exp(-(i + length - 1 - j) / 8)]

    identical, gap = grafts.letters == codes, grafts.letters == GAP
    local = _local_identity(identical)
    at_i, at_j = (template, i[candidate]), (template, j[candidate])
    changed = 1.0 - identical[at_i] / 2 - identical[at_j] / 2
    ballot_features = [
        changed,
        4 * np.minimum(local[at_i], local[at_j]) - 2,
        2 * (local[at_i] + local[at_j]) - 2,
    ]

    places = np.arange(length)
    states = [identical, gap, (grafts.partners == NO_PARTNER) & ~gap, grafts.partners == PARTNER_LOST]
    bases = [weights[0] @ state for state in states]
    bases += [weights[2] @ identical, weights[0] @ local, weights[0] @ (grafts.partners >= 0)]
    bases += [np.bincount(side, values, length) for side in (i, j) for values in (thermodynamic, votes[0])]
    bases += [np.full(length, value) for value in (trust, (votes[0] ** 2).sum() * 4 / length)]
    bases += [*np.eye(LETTERS)[:UNKNOWN, codes], np.exp(-places / 4), np.exp(-places[::-1] / 4)]
    bases += [np.full(length, np.log(length) - 4.8)]

    return Graph(
        bases=np.stack(bases, axis=1).astype(np.float16),
        cells=np.stack([i, j], axis=1).astype(np.int16),
        pairs=np.stack(pairs, axis=1).astype(np.float16),
        tokens=_tokens(padded, i, j),
        templates=_template_features(grafts).astype(np.float16),
        ballots=np.stack([template, candidate], axis=1).astype(np.int32),
        ballot_features=np.stack(ballot_features, axis=1).astype(np.float16),
        merit=merit,
    )
