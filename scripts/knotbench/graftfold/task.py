"""Graftfold's training task, and prediction from its weights."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from knotbench.files import Arrays
from knotbench.graftfold.batch import Batch, collate
from knotbench.graftfold.decode import decode
from knotbench.graftfold.grafts import Grafts, load_grafts
from knotbench.graftfold.graph import Graph, build_graph
from knotbench.graftfold.network import Choices, Panel
from knotbench.pipeline.features import load_features
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training.job import Job
from knotbench.training.weights import restore

NEAR, FAR, ALONE = "near", "far", "alone"
VIEWS = {NEAR: (0.5, 0.0), FAR: (0.46, 0.5), ALONE: (0.04, 0.5)}
"""Which templates an example has: its share of the draws, and how strongly small families are favoured."""
LONGEST_EPOCH, MOST_VALIDATED = 6_000, 200


def pair_probabilities(network: Panel, graph: Graph) -> Sparse:
    with torch.inference_mode():
        return Sparse.of(graph.cells, network(collate([graph])).numpy())


def load(weights: Arrays, settings: Mapping[str, Any]) -> Callable[[Graph], Sparse]:
    torch.set_num_threads(1)  # One RNA is too little work to share, and a thread pool breaks a later fork.
    network = Panel(**settings)
    restore(network, weights)
    return partial(pair_probabilities, network.eval())


def _loss(choices: Choices, batch: Batch, true: Tensor) -> Tensor:
    """Cross-entropy per base. A base whose true partner is no candidate counts as unpaired."""
    chosen = choices.unpaired.index_put((batch.i[true],), choices.by_i[true])
    chosen = chosen.index_put((batch.j[true],), choices.by_j[true])
    weights = batch.lengths.rsqrt()[batch.rna_of_base] * batch.is_base[:, 0]
    return -(chosen * weights).sum() / weights.sum()


class Task:
    """Examples are drawn with replacement. A long RNA is drawn less often and its bases weigh less, each by
    the root of its length, so that all RNAs count alike, as they do in the score."""

    def __init__(self, job: Job) -> None:
        self.training, validation = job.training(), job.validation()
        self.validation = validation[:: -(-len(validation) // MOST_VALIDATED)]
        self.probabilities = load_features(job.files("probabilities"))[0]
        self.grafts = {view: load_grafts(job.files(view)) for view in (NEAR, FAR)}
        self.examples: dict[tuple[str, str], tuple[Graph, NDArray[np.bool_]]] = {}

        sizes = Counter(rna.group for rna in self.training)
        self.network = Panel(**job.settings, families=len(sizes))
        by_length = torch.tensor([len(rna.sequence) for rna in self.training]).double().rsqrt()
        family_size = torch.tensor([sizes[rna.group] for rna in self.training])
        odds = [(share, by_length / family_size**power) for share, power in VIEWS.values()]
        self.cumulative = torch.cat([share * each / each.sum() for share, each in odds]).cumsum(0)

    def __len__(self) -> int:
        return min(len(self.training), LONGEST_EPOCH)

    def example(self, rna: Rna, view: str) -> tuple[Graph, NDArray[np.bool_]]:
        """The graph, and which of its candidates are true."""
        if (rna.id, view) not in self.examples:
            sequence = rna.sequence
            grafts = Grafts.none(len(sequence)) if view == ALONE else self.grafts[view][sequence]
            graph = build_graph(sequence, self.probabilities[sequence], grafts)
            key = [len(sequence), 1]
            true = np.isin(graph.cells @ key, np.array(rna.pairs, np.int64).reshape(-1, 2) @ key)
            self.examples[rna.id, view] = graph, true
        return self.examples[rna.id, view]

    def backward(self, batch: Sequence[int]) -> float:
        draws = torch.searchsorted(self.cumulative[:-1], torch.rand(len(batch), dtype=torch.float64))
        drawn = [divmod(draw, len(self.training)) for draw in draws.tolist()]
        graphs, labels = zip(
            *(self.example(self.training[rna], list(VIEWS)[view]) for view, rna in drawn), strict=True
        )
        joined, true = collate(graphs), torch.from_numpy(np.concatenate(labels))
        experts = self.network.specialist, self.network.generalist
        loss = torch.stack([_loss(expert(joined), joined, true) for expert in experts]).mean()
        loss.backward()
        return loss.item()

    def validate(self) -> float:
        graphs = (self.example(rna, NEAR)[0] for rna in self.validation)
        return score(self.validation, [decode(pair_probabilities(self.network, graph)) for graph in graphs])[
            "f1"
        ]
