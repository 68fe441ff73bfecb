"""DMfold's prediction unit: the network, its training and its windows."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from knotbench.files import Arrays
from knotbench.sparse import Sparse
from knotbench.structure import BASES
from knotbench.symbols import SYMBOLS, symbol_labels
from knotbench.training.device import best_device, mixed_precision
from knotbench.training.job import Job
from knotbench.training.lstm import TwoWayLstm, one_hot, tagging_losses
from knotbench.training.weights import restore

WINDOW, STRIDE = 300, 100
DROPOUT = 0.1
PROBABILITY_FLOOR = 0.001


def windows(length: int) -> list[tuple[slice, slice]]:
    """Each window, and the part of it that is kept: its middle third, and the two ends of the sequence."""
    starts = range(0, max(length - WINDOW, 0) + STRIDE, STRIDE)
    return [
        (
            slice(start, start + WINDOW),
            slice(0 if start == 0 else STRIDE, None if start == starts[-1] else 2 * STRIDE),
        )
        for start in starts
    ]


class Network(nn.Module):
    def __init__(self, hidden: int, layers: int) -> None:
        super().__init__()
        self.encoder = TwoWayLstm(len(BASES), hidden, layers, DROPOUT)
        self.decoder = nn.Sequential(
            *(nn.Dropout(DROPOUT), nn.Linear(2 * hidden, hidden), nn.ReLU()),
            *(nn.Dropout(DROPOUT), nn.Linear(hidden, hidden // 2), nn.ReLU()),
            nn.Linear(hidden // 2, len(SYMBOLS)),
        )

    def forward(self, rows: Sequence[Tensor]) -> Tensor:
        """Symbol logits (B, L, 7) for one-hot windows."""
        device = next(self.parameters()).device
        lengths = torch.tensor([len(row) for row in rows], device=device)
        return self.decoder(self.encoder(pad_sequence(list(rows), True).to(device), lengths))


@torch.no_grad()
def symbol_probabilities(network: Network, sequence: str) -> Tensor:
    bases, parts = one_hot(sequence), windows(len(sequence))
    rows = [bases[window] for window, _ in parts]
    tagged = network(rows).softmax(2).cpu()
    return torch.cat([tagged[k, : len(rows[k])][kept] for k, (_, kept) in enumerate(parts)])


class Task:
    def __init__(self, job: Job) -> None:
        self.device = best_device()
        self.network = Network(**job.settings).to(self.device)
        labelled = [(one_hot(rna.sequence), torch.from_numpy(symbol_labels(rna))) for rna in job.training()]
        self.examples = [(x[window], y[window]) for x, y in labelled for window, _ in windows(len(x))]
        self.validation = [(rna.sequence, torch.from_numpy(symbol_labels(rna))) for rna in job.validation()]

    def __len__(self) -> int:
        return len(self.examples)

    def backward(self, batch: Sequence[int]) -> float:
        rows, labels = zip(*(self.examples[index] for index in batch), strict=True)
        # On a GPU, autocast runs LSTMs in float16 and not bfloat16. These gradients would underflow it.
        with mixed_precision(self.device) if self.device.type == "cpu" else nullcontext():
            logits = self.network(rows)
            loss = tagging_losses(logits, pad_sequence(list(labels), True, -1).to(logits.device)).mean()
        loss.backward()
        return loss.item()

    def validate(self) -> float:
        """The share of bases tagged right."""
        right = [
            symbol_probabilities(self.network, one).argmax(1) == labels for one, labels in self.validation
        ]
        return torch.cat(right).float().mean().item()


def load(weights: Arrays, settings: Mapping[str, Any]) -> Callable[[Sequence[str]], list[Sparse]]:
    network = Network(**settings)
    restore(network, weights)
    network.to(best_device()).eval()
    return lambda sequences: [
        Sparse.from_dense(symbol_probabilities(network, one).numpy(), PROBABILITY_FLOOR) for one in sequences
    ]
