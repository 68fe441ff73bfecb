"""Covnet's training. Every epoch shows each family in a new guise, as there are only a few hundred."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from knotbench.alignments.alignment import Codes, Float32s, occupied_columns
from knotbench.alignments.features import Graph, Thermodynamics, build_graph
from knotbench.alignments.network import Batch, Covnet
from knotbench.alignments.settings import CovnetSettings
from knotbench.sparse import Sparse
from knotbench.structure import Pairs

SUBSAMPLED = 0.7
MOST_SAMPLED = 150
EARLY_ROUNDS_WEIGHT = 0.3


class Family(NamedTuple):
    codes: Codes
    pairs: Pairs
    thermodynamics: Thermodynamics


class Example(NamedTuple):
    graph: Graph
    labels: Float32s
    weight: float


def example(family: Family, thermodynamic: bool, mirrored: bool = False) -> Example:
    codes, pairs, folded = family.codes, Sparse.certain(family.pairs), family.thermodynamics
    width = codes.shape[1]

    def mirror(matrix: Sparse) -> Sparse:
        return Sparse.of(width - 1 - matrix.cells[:, ::-1], matrix.values)

    if mirrored:
        codes, pairs, folded = codes[:, ::-1], mirror(pairs), Thermodynamics(*map(mirror, folded))
    graph = build_graph(codes, folded if thermodynamic else None, mirrored)
    labels = np.isin(graph.columns[graph.cells] @ (width, 1), pairs.cells @ (width, 1))
    # Halfway between weighing pairs alike and weighing families alike.
    return Example(graph, labels.astype(np.float32), (30 * max(len(family.pairs), 8)) ** -0.5)


def _disguised(family: Family) -> Example:
    subsample, share, thermodynamic, mirrored = torch.rand(4).tolist()
    if subsample < SUBSAMPLED:
        size = max(2, int(min(len(family.codes), MOST_SAMPLED) * (0.15 + 0.85 * share)))
        sample = family.codes[torch.randperm(len(family.codes))[:size].numpy()]
        if len(occupied_columns(sample)):
            family = family._replace(codes=sample)
    return example(family, thermodynamic < 0.5, mirrored < 0.5)


class Task:
    """One network learns both with and without thermodynamics."""

    def __init__(self, settings: CovnetSettings, training: Sequence[Family], validation: Sequence[Family]):
        self.network = Covnet(settings.width, settings.rounds, settings.dropout)
        self.training = training
        self.validation = [example(family, folded) for family in validation for folded in (False, True)]

    def __len__(self) -> int:
        return len(self.training)

    def _losses(self, examples: Sequence[Example]) -> Tensor:
        """One per round."""
        batch = Batch.of([one.graph for one in examples])
        labels = torch.from_numpy(np.concatenate([one.labels for one in examples]))
        weights = torch.tensor([one.weight for one in examples])[batch.owner] / len(examples)
        logits = self.network(batch)
        return binary_cross_entropy_with_logits(logits, labels.expand_as(logits), reduction="none") @ weights

    def backward(self, batch: Sequence[int]) -> float:
        losses = self._losses([_disguised(self.training[k]) for k in batch])
        (losses[-1] + EARLY_ROUNDS_WEIGHT * losses[:-1].mean()).backward()
        return losses[-1].item()

    def validate(self) -> float:
        return -self._losses(self.validation)[-1].item()
