"""Find an RNA's templates and lay their structures over it."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from knotbench.graftfold.align import OPENS, Templates, align
from knotbench.graftfold.grafts import GAP, NO_PARTNER, PARTNER_LOST, Grafts
from knotbench.graftfold.library import Library
from knotbench.sparse import Sparse
from knotbench.structure import CAN_PAIR, UNKNOWN, Rna, encode

SHORTLISTED, ALIGNED, KEPT, REFINEMENTS = 128, 32, 16, 2
# In the order A, U, G, C, unknown. End gaps are free, so the scores lean positive to keep overlaps long.
SUBSTITUTION = np.array(
    [[10, -2, 1, -2, 2], [-2, 10, -2, 1, 2], [1, -2, 10, -2, 2], [-2, 1, -2, 10, 2], [2, 2, 2, 2, 2]]
)
THERMODYNAMIC_WEIGHT, VOTE_WEIGHT, RELATIVES_WEIGHT = 2.5, 6.0, 0.5
PROFILE_TEMPERATURE = 1.0
SURE_KINSHIP = 10.0
"""Above this kinship a template counts as a relative, whatever its label."""
STRANGER_SHARE = 0.65
_CANNOT_PAIR = (~CAN_PAIR[:, :UNKNOWN] @ (1 << np.arange(UNKNOWN))).astype(np.uint8)


def _shape_scores(pairs: Sparse, length: int) -> NDArray[np.float64]:
    """(L, 3): how well each base suits an unpaired, an opening and a closing template base."""
    opens, closes = (np.bincount(side, pairs.values, length) for side in pairs.cells.T)
    return np.stack([0.6 - opens - closes, opens - closes, closes - opens], axis=1)


def _best(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Indices of the largest values, largest first; a tie goes to the earlier one."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    contenders = np.flatnonzero(values >= least)
    return contenders[np.argsort(-values[contenders], kind="stable")[:count]]


class _Query:
    def __init__(self, library: Library, sequence: str, probabilities: Sparse) -> None:
        self.library, self.sequence = library, sequence
        self.codes, self.length = encode(sequence), len(sequence)
        self.shape = THERMODYNAMIC_WEIGHT * _shape_scores(probabilities, self.length)
        keys = probabilities.cells.astype(np.int64) @ [self.length, 1]
        order = np.argsort(keys)
        self.keys = np.append(keys[order], self.length**2)
        self.root_probabilities = np.append(np.sqrt(probabilities.values[order]), 0)

    def graft(
        self, templates: Templates, own_partners: NDArray[Any], mapping: NDArray[Any], scores: NDArray[Any]
    ) -> Grafts:
        count, aligned = len(mapping), mapping >= 0
        rows, pair_counts = np.arange(count)[:, None], (templates.states == OPENS).sum(axis=1)
        # A gap or a missing partner is -1, and so reads the padding in the last column.
        query_places = np.full(own_partners.shape, PARTNER_LOST, np.int16)
        query_places[rows, mapping], query_places[:, -1] = np.arange(self.length), NO_PARTNER
        partners = query_places[rows, own_partners[rows, mapping]]
        letters = np.where(aligned, templates.bases[rows, mapping], np.uint8(GAP))

        template, i = np.nonzero(partners > np.arange(self.length))
        j = partners[template, i]
        keys = i * self.length + j
        found = np.searchsorted(self.keys, keys)
        stability = self.root_probabilities[found] * (self.keys[found] == keys)
        traits = [
            scores,
            np.bincount(template, CAN_PAIR[self.codes[i], self.codes[j]], count) / (pair_counts + 1),
            np.bincount(template, stability, count) / (pair_counts + 1),
            (letters == self.codes).mean(axis=1),
            aligned.mean(axis=1),
            aligned.sum(axis=1) / templates.lengths,
            2 * pair_counts / templates.lengths,
        ]
        return Grafts(partners, letters, np.stack(traits, axis=1, dtype=np.float32))

    def informed_profile(self, grafts: Grafts) -> NDArray[np.float64]:
        """The query blended with its relatives' letters and pairs, which aligns the distant ones better."""
        own = SUBSTITUTION[self.codes]
        theirs = SUBSTITUTION[np.where(grafts.letters >= UNKNOWN, self.codes, grafts.letters)]
        letters = own + RELATIVES_WEIGHT * (
            np.tensordot(grafts.weights(PROFILE_TEMPERATURE), theirs, 1) - own
        )
        voted = _shape_scores(grafts.vote(self.codes, PROFILE_TEMPERATURE), self.length)
        return np.hstack([letters, self.shape + VOTE_WEIGHT * voted])

    def clashes(
        self, templates: Templates, own_partners: NDArray[Any], mapping: NDArray[Any]
    ) -> NDArray[np.uint8]:
        """For each base of a template's canonical pair, the letters that would break the grafted pair."""
        rows = np.arange(len(mapping))[:, None]
        barred = np.zeros_like(templates.bases)
        barred[rows, mapping], barred[:, -1] = _CANNOT_PAIR[self.codes], 0
        return barred[rows, own_partners] * CAN_PAIR[templates.bases, templates.bases[rows, own_partners]]

    def search(self, kinship: NDArray[np.float64]) -> Grafts:
        """Grafts from the templates of finite kinship."""
        library = self.library
        chosen = _best(kinship, SHORTLISTED)
        chosen = chosen[np.isfinite(kinship[chosen])]
        if not len(chosen):
            return Grafts.none(self.length)
        chosen = chosen[np.argsort(library.lengths[chosen], kind="stable")]  # Less padding in each block.
        profile = np.hstack([SUBSTITUTION[self.codes], self.shape])
        scores = align(self.codes, profile, library.templates(chosen), trace=False)[0]
        scores = scores / np.maximum(self.length, library.lengths[chosen])
        best = _best(scores, ALIGNED)
        chosen, scores = chosen[best], scores[best]

        templates, partners = library.templates(chosen), library.partners(chosen)
        mapping = align(self.codes, profile, templates)[1]
        grafts = self.graft(templates, partners, mapping, scores)
        for _ in range(REFINEMENTS):
            clashes = self.clashes(templates, partners, mapping)
            mapping = align(self.codes, self.informed_profile(grafts), templates, clashes)[1]
            grafts = self.graft(templates, partners, mapping, scores)

        kept = _best(grafts.merit(), KEPT)
        sequences = [library.sequences[template] for template in chosen[kept]]
        _, similarity, place = process.extract(
            self.sequence, sequences, scorer=Levenshtein.normalized_similarity, limit=1
        )[0]
        nearest = library.ids[chosen[kept[place]]]
        return Grafts(grafts.partners[kept], grafts.letters[kept], grafts.traits[kept], nearest, similarity)


def find_grafts(library: Library, sequence: str, probabilities: Sparse) -> Grafts:
    """The best templates for a sequence, given its pair probabilities under Turner's energies."""
    return _Query(library, sequence, probabilities).search(library.kinship(sequence))


def training_grafts(library: Library, rna: Rna, probabilities: Sparse) -> tuple[Grafts, Grafts]:
    """Two views of one of the library's own RNAs, neither with itself as a template.

    The near view has all the others. The far view lacks all its relatives, or else the closest ones,
    so that the network also learns to do without them.
    """
    query, kinship = _Query(library, rna.sequence, probabilities), library.kinship(rna.sequence)
    kinship[library.index_of[rna.sequence]] = -np.inf
    near = query.search(kinship)

    relatives = np.flatnonzero((kinship > SURE_KINSHIP) | ((library.groups == rna.group) & bool(rna.group)))
    relatives = relatives[np.argsort(-kinship[relatives], kind="stable")]
    random = np.random.default_rng(zlib.crc32(rna.sequence.encode()))
    hidden = 1.0 if random.random() < STRANGER_SHARE else random.random() ** 2
    kinship[relatives[: int(np.ceil(hidden * len(relatives)))]] = -np.inf
    return near, query.search(kinship)
