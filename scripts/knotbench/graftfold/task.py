"""Graftfold's training task, and prediction from its weights."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from knotbench.files import Arrays
from knotbench.graftfold.batch import Batch, collate
from knotbench.graftfold.decode import decode
from knotbench.graftfold.energy.network import EnergyModel
from knotbench.graftfold.energy.task import cross_fit
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.grafts import Grafts, load_grafts
from knotbench.graftfold.graph import Graph, build_graph
from knotbench.graftfold.labels import LOSS_FLOOR, completeness, is_true
from knotbench.graftfold.network import Choices, Panel
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training.job import Job
from knotbench.training.weights import restore, snapshot

NEAR, FAR, ALONE = "near", "far", "alone"
LONGEST_EPOCH, MOST_VALIDATED = 6_000, 200


class View(NamedTuple):
    """Which templates an example has: its share of the draws, and the powers by which these favour small
    families and complete structures."""

    share: float
    rarity: float
    completeness: float


VIEWS = {NEAR: View(0.5, 0, 0), FAR: View(0.46, 0.5, 2), ALONE: View(0.04, 0.5, 2)}


def pair_probabilities(network: Panel, graph: Graph) -> Sparse:
    with torch.inference_mode():
        return Sparse.of(graph.cells, network(collate([graph])).numpy())


def load(weights: Arrays, settings: Mapping[str, Any]) -> Callable[[str, Sparse, Grafts], Sparse]:
    """Pair probabilities from a sequence, its probabilities under Turner's energies, and its grafts."""
    torch.set_num_threads(1)  # One RNA is too little work to share, and a thread pool breaks a later fork.
    network = Panel(**settings).eval()
    # Weights with no energy model were trained on the probabilities of Turner's energies as they are.
    plain = {f"energy.{name}": value for name, value in snapshot(EnergyModel(softening=1.0)).items()}
    restore(network, plain | weights)

    def predict(sequence: str, turner: Sparse, grafts: Grafts) -> Sparse:
        graph = build_graph(sequence, network.energy.refine(sequence, turner), grafts)
        return pair_probabilities(network, graph)

    return predict


def _loss(choices: Choices, batch: Batch, true: Tensor) -> Tensor:
    """Cross-entropy per base. A base whose true partner is no candidate counts as unpaired."""
    chosen = choices.unpaired.index_put((batch.i[true],), choices.by_i[true])
    chosen = chosen.index_put((batch.j[true],), choices.by_j[true])
    weights = batch.lengths.rsqrt()[batch.rna_of_base] * batch.is_base[:, 0]
    return -((chosen.exp() + LOSS_FLOOR).log() * weights).sum() / weights.sum()


class Task:
    """Examples are drawn with replacement. A long RNA is drawn less often and its bases weigh less, each by
    the root of its length, so that all RNAs count alike, as they do in the score."""

    def __init__(self, job: Job) -> None:
        self.training, validation = job.training(), job.validation()
        self.validation = validation[:: -(-len(validation) // MOST_VALIDATED)]
        self.grafts = {view: load_grafts(job.files(view)) for view in (NEAR, FAR)}
        self.examples: dict[tuple[str, str], tuple[Graph, NDArray[np.bool_]]] = {}

        sizes = Counter(rna.group for rna in self.training)
        self.network = Panel(**job.settings, families=len(sizes))
        energy = self.network.energy
        self.probabilities = cross_fit(energy, self.training)
        for rna in self.validation:
            self.probabilities.setdefault(
                rna.sequence, energy.refine(rna.sequence, turner_probabilities(rna.sequence))
            )

        by_length = torch.tensor([len(rna.sequence) for rna in self.training]).double().rsqrt()
        family_size = torch.tensor([sizes[rna.group] for rna in self.training])
        complete = torch.tensor([completeness(rna) for rna in self.training])
        odds = [
            (view.share, by_length * complete**view.completeness / family_size**view.rarity)
            for view in VIEWS.values()
        ]
        self.cumulative = torch.cat([share * each / each.sum() for share, each in odds]).cumsum(0)

    def __len__(self) -> int:
        return min(len(self.training), LONGEST_EPOCH)

    def example(self, rna: Rna, view: str) -> tuple[Graph, NDArray[np.bool_]]:
        """The graph, and which of its candidates are true."""
        if (rna.id, view) not in self.examples:
            sequence = rna.sequence
            grafts = Grafts.none(len(sequence)) if view == ALONE else self.grafts[view][sequence]
            graph = build_graph(sequence, self.probabilities[sequence], grafts)
            self.examples[rna.id, view] = graph, is_true(rna, graph.cells)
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
