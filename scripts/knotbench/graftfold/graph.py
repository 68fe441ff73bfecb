"""An RNA as a graph: its bases, and the few candidate pairs that thermodynamics or a template supports."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.graftfold.grafts import GAP, NO_PARTNER, PARTNER_LOST, TRAITS, Grafts
from knotbench.sparse import Sparse
from knotbench.structure import CAN_PAIR, MIN_SPAN, UNKNOWN, encode

Array = NDArray[Any]

PROBABILITY_FLOOR, VOTE_FLOOR, STRONG = 0.003, 0.01, 0.05
"""A pair over either floor is a candidate, and so are the stacked neighbours of a STRONG one."""
EVEN_MERIT = 16
"""The best template's merit at which the vote is half trusted."""
SHARP, BROAD = 0.3, 1.5
"""Vote temperatures: nearly the best template alone, and most of them."""
LONGEST_RUN, LONGEST_LOOP, WINDOW = 6, 15, 4
TYPICAL_TRAITS, TRAIT_SCALES = (4, 0.7, 0.4, 0.6, 0.9, 0.9, 0.5), (0.5, 4, 4, 5, 5, 5, 4)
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
    """(E, PAIR_FEATURES). The first is the energy model's probability, the second the vote times trust."""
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


def pair_tokens(padded: Array, i: Array, j: Array) -> Array:
    own, inner, outer = (padded[i + step] * LETTERS + padded[j - step] for step in (0, 1, -1))
    loop = np.minimum(j - i, LONGEST_LOOP + MIN_SPAN)
    tokens = np.stack([own, own * LETTERS**2 + inner, own * LETTERS**2 + outer, loop], axis=1)
    return (tokens + np.cumsum([0, LETTERS**2, LETTERS**4, LETTERS**4])).astype(np.int16)


def _template_features(grafts: Grafts) -> Array:
    merit = grafts.merit()[:, None]
    traits = (grafts.traits - TYPICAL_TRAITS) * TRAIT_SCALES
    behind = merit - merit[:1]
    return np.hstack([behind / 2, np.exp(behind), merit / 4 - 4, traits, traits - traits[:1]])


def _local_identity(identical: Array) -> Array:
    """(K, L): the share of identical bases within WINDOW of each position."""
    totals = np.cumsum(identical, axis=1, dtype=np.int16)
    places = np.arange(identical.shape[1])
    first, last = np.maximum(places - WINDOW, 0), np.minimum(places + WINDOW, len(places) - 1)
    return (totals[:, last] - totals[:, first] + identical[:, first]) / (last - first + 1).astype(np.float32)


class _Evidence:
    """The candidates of one RNA, with what thermodynamics and the templates say of each."""

    def __init__(self, sequence: str, probabilities: Sparse, grafts: Grafts) -> None:
        self.codes, self.length, self.grafts = encode(sequence), len(sequence), grafts
        self.padded, grid = np.append(self.codes, [UNKNOWN] * (LONGEST_RUN + 1)), _Grid(self.length)
        supports = [(probabilities, PROBABILITY_FLOOR), (grafts.vote(self.codes), VOTE_FLOOR)]
        keys = _candidates(grid, self.padded, supports)
        (self.i, self.j), count = grid.cells(keys), len(keys)

        found = _locate(keys, grid.keys(*probabilities.cells.T))
        self.thermodynamic = np.bincount(found, probabilities.values, count + 1)[:count]
        template, *ends = grafts.ballots(self.codes)
        found = _locate(keys, grid.keys(*ends))
        self.template, self.candidate = template[found < count], found[found < count]
        self.weights, self.broad_weights = grafts.weights(), grafts.weights(BROAD)
        self.vote, self.sharp_vote, self.broad_vote = (
            np.bincount(self.candidate, weights[self.template], count)
            for weights in (self.weights, grafts.weights(SHARP), self.broad_weights)
        )
        self.merit = float(grafts.merit().max(initial=0))
        self.trust = 1 / (1 + np.exp((EVEN_MERIT - self.merit) / 2))
        self.identical = grafts.letters == self.codes
        self.local_identity = _local_identity(self.identical)

    def _run(self, direction: int) -> Array:
        """How far each candidate's helix could go on, inwards (1) or outwards (-1)."""
        steps = direction * np.arange(1, LONGEST_RUN + 1)[:, None]
        return np.logical_and.accumulate(_pairable(self.padded, self.i + steps, self.j - steps)).mean(axis=0)

    def pair_features(self) -> list[Array]:
        i, j, letters = self.i, self.j, np.minimum(self.grafts.letters, UNKNOWN)
        pairs_in_relatives = self.broad_weights @ CAN_PAIR.ravel()[letters[:, i] * LETTERS + letters[:, j]]
        outside = i + self.length - 1 - j
        general = [
            self.thermodynamic,
            self.vote * self.trust,
            self.vote,
            self.sharp_vote,
            self.broad_vote,
            np.sqrt(self.thermodynamic),
            np.sqrt(self.broad_vote),
            np.log(self.thermodynamic + 1e-4) / 4 + 1,
            self._run(1),
            self._run(-1),
            pairs_in_relatives * self.trust,
            np.log(j - i) / 2 - 1.5,
        ]
        return [*general, (j - i) / self.length, np.exp(-outside / 8)]

    def base_features(self) -> list[Array]:
        partners, gap, length = self.grafts.partners, self.grafts.letters == GAP, self.length
        general = [
            self.weights @ self.identical,
            self.weights @ gap,
            self.weights @ ((partners == NO_PARTNER) & ~gap),
            self.weights @ (partners == PARTNER_LOST),
            self.broad_weights @ self.identical,
            self.weights @ self.local_identity,
            self.weights @ (partners >= 0),
            np.bincount(self.i, self.thermodynamic, length),
            np.bincount(self.i, self.vote, length),
            np.bincount(self.j, self.thermodynamic, length),
            np.bincount(self.j, self.vote, length),
            np.full(length, self.trust),
            np.full(length, (self.vote**2).sum() * 4 / length),  # How well the templates agree.
        ]
        near_start, letters = np.exp(-np.arange(length) / 4), np.eye(LETTERS)[:UNKNOWN, self.codes]
        return [*general, *letters, near_start, near_start[::-1], np.full(length, np.log(length) - 4.8)]

    def ballot_features(self) -> list[Array]:
        """How far a grafted pair's letters changed, and how well the template matches around its ends."""
        at_i, at_j = (self.template, self.i[self.candidate]), (self.template, self.j[self.candidate])
        around_i, around_j = self.local_identity[at_i], self.local_identity[at_j]
        changed = 1.0 - self.identical[at_i] / 2 - self.identical[at_j] / 2
        return [changed, 4 * np.minimum(around_i, around_j) - 2, 2 * (around_i + around_j) - 2]


def build_graph(sequence: str, probabilities: Sparse, grafts: Grafts) -> Graph:
    """Features are shifted and scaled to about unit size, and kept in half precision to save memory."""
    evidence = _Evidence(sequence, probabilities, grafts)
    return Graph(
        bases=np.stack(evidence.base_features(), axis=1).astype(np.float16),
        cells=np.stack([evidence.i, evidence.j], axis=1).astype(np.int16),
        pairs=np.stack(evidence.pair_features(), axis=1).astype(np.float16),
        tokens=pair_tokens(evidence.padded, evidence.i, evidence.j),
        templates=_template_features(grafts).astype(np.float16),
        ballots=np.stack([evidence.template, evidence.candidate], axis=1).astype(np.int32),
        ballot_features=np.stack(evidence.ballot_features(), axis=1).astype(np.float16),
        merit=evidence.merit,
    )
