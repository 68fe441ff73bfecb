"""What aligned templates say about one RNA, their vote, and the file that holds it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotbench.files import load_arrays, save_arrays
from knotbench.sparse import Sparse
from knotbench.structure import CAN_PAIR, MIN_SPAN, UNKNOWN

LAYOUT = "grafts/1"
LONGEST_RNA = 5_000
NO_PARTNER, PARTNER_LOST = -1, -2
GAP = UNKNOWN + 1
TRAITS = ("score", "fit", "stability", "identity", "coverage", "template_coverage", "density")
"""Per template: alignment score per base; the share of its pairs that stay canonical; their mean root
Turner probability; identical and aligned shares of the query; its own aligned and paired shares."""
_MERIT = np.array([1.0, 10.0, 5.0, 0, 0, 0, 0], np.float32)
VOTE_TEMPERATURE = 0.6


class Grafts(NamedTuple):
    """K templates laid over a query of L bases, best first. K is zero if the library had none to offer."""

    partners: NDArray[np.int16]
    """(K, L): the query position that the template pairs this base with, NO_PARTNER or PARTNER_LOST."""
    letters: NDArray[np.uint8]
    """(K, L): the template's base, or GAP."""
    traits: NDArray[np.float32]
    """(K, TRAITS)."""
    nearest: str = ""
    similarity: float = 0.0
    """The Levenshtein similarity of the query and `nearest`, the most similar of the K."""
    seconds: float = 0.0
    """The CPU time of the search, where it was stored for later."""

    @classmethod
    def none(cls, length: int) -> Grafts:
        return cls(
            np.zeros((0, length), np.int16),
            np.zeros((0, length), np.uint8),
            np.zeros((0, len(TRAITS)), np.float32),
        )

    def remarks(self) -> dict[str, object]:
        return {
            "nearest_template": self.nearest,
            "similarity": round(self.similarity, 3) if self.nearest else "",
        }

    def merit(self) -> NDArray[np.float32]:
        return self.traits @ _MERIT

    def weights(self, temperature: float = VOTE_TEMPERATURE) -> NDArray[np.float32]:
        merit = self.merit()
        weights = np.exp((merit - merit.max(initial=-np.inf)) / temperature)
        return weights / weights.sum()

    def ballots(self, codes: NDArray[np.uint8]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Template, i and j of every grafted pair that is canonical in the query."""
        template, i = np.nonzero(self.partners >= np.arange(len(codes)) + MIN_SPAN)
        j = self.partners[template, i].astype(np.intp)
        canonical = CAN_PAIR[codes[i], codes[j]]
        return template[canonical], i[canonical], j[canonical]

    def vote(self, codes: NDArray[np.uint8], temperature: float = VOTE_TEMPERATURE) -> Sparse:
        """Each grafted pair's weighted share of the templates."""
        template, i, j = self.ballots(codes)
        keys, pair = np.unique(i * len(codes) + j, return_inverse=True)
        shares = np.bincount(pair, self.weights(temperature)[template], len(keys))
        return Sparse.of(np.stack(np.divmod(keys, len(codes)), axis=1), np.minimum(shares, 1))


def save_grafts(path: Path, grafts: Mapping[str, Grafts]) -> None:
    arrays = {
        name: np.concatenate([np.zeros(0, dtype), *(getattr(one, name).ravel() for one in grafts.values())])
        for name, dtype in (("partners", np.int16), ("letters", np.uint8), ("traits", np.float32))
    }
    index = [
        (key, *one.partners.shape, one.nearest, one.similarity, one.seconds) for key, one in grafts.items()
    ]
    save_arrays(path, LAYOUT, arrays, index)


def load_grafts(paths: Iterable[Path]) -> dict[str, Grafts]:
    grafts = {}
    for path in paths:
        arrays, index = load_arrays(path, LAYOUT)
        traits, cell, row = arrays["traits"].reshape(-1, len(TRAITS)), 0, 0
        for key, count, length, *details in index:
            partners, letters = (
                arrays[name][cell : cell + count * length].reshape(count, length)
                for name in ("partners", "letters")
            )
            grafts[key] = Grafts(partners, letters, traits[row : row + count], *details)
            cell, row = cell + count * length, row + count
    return grafts
