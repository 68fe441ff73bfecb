"""One pass through the paper's protocol, on one draw of sequences, non-pairs and folds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knotbench.alignments.alignment import GAP, Codes, Indices
from knotbench.alignments.column_nets import COMPOSITE, Design, Examples, Net, train_net
from knotbench.alignments.counts import pair_counts
from knotbench.alignments.paper.published import (
    COMBINED,
    EARLY_STOP,
    EUKARYOTIC,
    LSU,
    PROKARYOTIC,
    SIXTY,
)
from knotbench.alignments.settings import PaperSettings
from knotbench.alignments.thresholds import Separation
from knotbench.scoring import Floats
from knotbench.structure import Pairs

FOLDS = 4


class Annotated(NamedTuple):
    codes: Codes
    pairs: Pairs

    def narrowed(self, width: int) -> Annotated:
        """The paired columns, and the fullest others up to this width. The pairs keep their order."""
        fullness = (self.codes != GAP).mean(axis=0)
        fullness[np.ravel(self.pairs)] = np.inf
        kept = np.sort(np.argsort(-fullness, kind="stable")[: max(width, 2 * len(self.pairs))])
        return Annotated(self.codes[:, kept], tuple(map(tuple, np.searchsorted(kept, self.pairs).tolist())))

    def untruncated(self) -> Annotated:
        """The sequences that reach from the first paired column to the last. Missing ends look like gaps."""
        has_base, first, last = self.codes != GAP, np.min(self.pairs), np.max(self.pairs)
        whole = has_base[:, : first + 1].any(axis=1) & has_base[:, last:].any(axis=1)
        return Annotated(self.codes[whole], self.pairs)


def non_pairs(known: Annotated, count: int, rng: np.random.Generator) -> Indices:
    """Cells (count, 2) with i < j, drawn evenly from all columns, gaps and all."""
    width = known.codes.shape[1]
    paired = np.array(known.pairs) @ (width, 1)
    found = np.zeros((0, 2), np.intp)
    while len(found) < count:
        cells = np.sort(rng.integers(width, size=(count, 2)))
        found = np.concatenate(
            [found, cells[(cells[:, 0] < cells[:, 1]) & ~np.isin(cells @ (width, 1), paired)]]
        )
    return found[:count]


def _examples(known: Annotated, others: int, rng: np.random.Generator) -> Examples:
    """The base pairs in their order, then this many non-pairs."""
    cells = np.concatenate([known.pairs, non_pairs(known, others, rng)])
    return Examples(pair_counts(known.codes, cells).astype(float), np.arange(len(cells)) < len(known.pairs))


def _folds(examples: Examples, rng: np.random.Generator) -> Indices:
    """Each example's fold, with base pairs and non-pairs spread evenly."""
    order = np.lexsort((rng.random(len(examples.paired)), examples.paired))
    return np.argsort(order) % FOLDS


def accuracy(sums: Floats, paired: np.ndarray) -> Floats:
    """The percentages right among base pairs, non-pairs and both. `sums` may have a row per net."""
    right = (sums > 0) == paired
    return 100 * np.array([right[..., paired].mean(), right[..., ~paired].mean(), right.mean()])


class Trial:
    def __init__(
        self,
        ssu: Annotated,
        eukaryotic: Annotated,
        lsu: Annotated,
        settings: PaperSettings,
        rng: np.random.Generator,
    ) -> None:
        self.epochs = settings.epochs
        drawn = ssu.codes[rng.permutation(len(ssu.codes))]
        self.prokaryotic = Annotated(drawn[: settings.sequences], ssu.pairs)
        sixty = Annotated(drawn[: settings.representatives], ssu.pairs)
        alignments = {PROKARYOTIC: self.prokaryotic, SIXTY: sixty, EUKARYOTIC: eukaryotic, LSU: lsu}
        self.examples = {name: _examples(known, len(known.pairs), rng) for name, known in alignments.items()}
        both = zip(self.examples[PROKARYOTIC], self.examples[EUKARYOTIC], strict=True)
        self.examples[COMBINED] = Examples(*(np.concatenate(parts, axis=-1) for parts in both))
        self.folds = {name: _folds(examples, rng) for name, examples in self.examples.items()}
        self.large = _examples(self.prokaryotic, settings.negatives, rng)
        self._nets: dict[tuple[str, Design, bool, int], list[Net]] = {}

    def scaled(self, name: str) -> Examples:
        """With the counts of every example adding up to those of a prokaryotic one."""
        counts, paired = self.examples[name]
        return Examples(counts * len(self.prokaryotic.codes) / counts.sum(axis=(0, 1)), paired)

    def nets(self, name: str, design: Design = COMPOSITE, scaled: bool = False, epochs: int = 0) -> list[Net]:
        """One per fold, trained on the other three."""
        if (key := (name, design, scaled, epochs)) not in self._nets:
            examples = self.scaled(name) if scaled else self.examples[name]
            parts = (examples.subset(self.folds[name] != fold) for fold in range(FOLDS))
            self._nets[key] = [train_net(design, part, epochs or self.epochs) for part in parts]
        return self._nets[key]

    def sums(self, name: str, design: Design = COMPOSITE) -> Floats:
        """(folds, examples): every net on every example."""
        return np.array([net.sums(self.examples[name].counts) for net in self.nets(name, design)])

    def held_out_sums(self, name: str, design: Design = COMPOSITE) -> Floats:
        return np.choose(self.folds[name], self.sums(name, design))

    def cross_validated(self, name: str, design: Design) -> Floats:
        return accuracy(self.held_out_sums(name, design), self.examples[name].paired)

    def generalising_nets(self, source: str) -> list[Net]:
        epochs = min(EARLY_STOP, self.epochs) if source == PROKARYOTIC else 0
        return self.nets(source, scaled=True, epochs=epochs)

    def generalised(self, source: str, target: str) -> Floats:
        counts, paired = self.scaled(target)
        return accuracy(np.array([net.sums(counts) for net in self.generalising_nets(source)]), paired)

    def separations(self) -> Iterator[Separation]:
        """Each prokaryotic composite net on the base pairs and the large sample of non-pairs."""
        for net in self.nets(PROKARYOTIC):
            sums = net.sums(self.large.counts)
            yield Separation(sums[self.large.paired], np.sort(sums[~self.large.paired]))
