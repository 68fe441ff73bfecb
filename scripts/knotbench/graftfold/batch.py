"""Graphs joined into one, as tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from knotbench.graftfold.graph import Graph

REACH = 2
"""How far the network looks along the chain in one step. That many empty rows follow each RNA."""


class Batch(NamedTuple):
    """The fields of Graph, end to end, with indices renumbered."""

    bases: Tensor
    rna_of_base: Tensor
    is_base: Tensor
    """(N, 1): zero on the empty rows."""
    lengths: Tensor
    i: Tensor
    j: Tensor
    pairs: Tensor
    tokens: Tensor
    stacks: Tensor
    """(E, 1): one where the next candidate is this one's inner neighbour."""
    templates: Tensor
    rna_of_template: Tensor
    ballot_template: Tensor
    ballot_pair: Tensor
    ballot_features: Tensor
    merits: Tensor


def collate(graphs: Sequence[Graph]) -> Batch:
    def joined(parts: Sequence[Any], dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.from_numpy(np.concatenate(parts)).to(dtype)

    def renumbered(parts: Sequence[Any], sizes: Sequence[int]) -> Tensor:
        starts = np.cumsum(sizes) - sizes
        return joined([part + start for part, start in zip(parts, starts, strict=True)], torch.int64)

    def owners(sizes: Sequence[int]) -> Tensor:
        return torch.from_numpy(np.repeat(np.arange(len(graphs)), sizes))

    rows = [len(graph.bases) + REACH for graph in graphs]
    template_counts = [len(graph.templates) for graph in graphs]
    empty = np.zeros((REACH, graphs[0].bases.shape[1]), np.float16)
    i, j = (renumbered([graph.cells[:, side] for graph in graphs], rows) for side in (0, 1))
    return Batch(
        bases=joined([part for graph in graphs for part in (graph.bases, empty)]),
        rna_of_base=owners(rows),
        is_base=joined([np.arange(count)[:, None] < count - REACH for count in rows]),
        lengths=torch.tensor(rows) - REACH,
        i=i,
        j=j,
        pairs=joined([graph.pairs for graph in graphs]),
        tokens=joined([graph.tokens for graph in graphs], torch.int64),
        stacks=((i.roll(-1) == i + 1) & (j.roll(-1) == j - 1)).float()[:, None],
        templates=joined([graph.templates for graph in graphs]),
        rna_of_template=owners(template_counts),
        ballot_template=renumbered([graph.ballots[:, 0] for graph in graphs], template_counts),
        ballot_pair=renumbered([graph.ballots[:, 1] for graph in graphs], [len(g.cells) for g in graphs]),
        ballot_features=joined([graph.ballot_features for graph in graphs]),
        merits=torch.tensor([graph.merit for graph in graphs]),
    )
