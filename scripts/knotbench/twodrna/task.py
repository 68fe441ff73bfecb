"""Training 2dRNA, and predicting with it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from knotbench.files import Arrays
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.structure import Rna, canonical_pairs, partners
from knotbench.symbols import symbol_labels
from knotbench.training.device import best_device, mixed_precision
from knotbench.training.job import Job
from knotbench.training.lstm import one_hot, tagging_loss
from knotbench.training.weights import restore
from knotbench.twodrna.convolution import limit_kernel_caches
from knotbench.twodrna.decode import PROBABILITY_FLOOR, decode
from knotbench.twodrna.network import Network, pair_loss
from knotbench.twodrna.unet import square_mask

MIN_LENGTH = 32  # Four poolings must leave 2 x 2 cells for the norm.
GPU_BUCKET = 32


class Example(NamedTuple):
    bases: Tensor
    symbols: Tensor
    partners: Tensor

    @classmethod
    def of(cls, rna: Rna) -> "Example":
        rna = Rna(rna.id, rna.sequence.ljust(MIN_LENGTH, "N"), rna.pairs)
        partner = partners(canonical_pairs(rna.sequence, rna.pairs), len(rna.sequence))
        return cls(one_hot(rna.sequence), torch.from_numpy(symbol_labels(rna)), torch.tensor(partner))


def network_to_train(width: int, device: torch.device) -> Network:
    with mixed_precision(device):
        limit_kernel_caches(device, width)
    return Network(width).to(device)


def bucket_for(device: torch.device) -> int:
    """Padding wastes a CPU's time, while a GPU gains from larger batches and fewer shapes."""
    return GPU_BUCKET if device.type == "cuda" else 1


def _groups(lengths: Sequence[int], bucket: int) -> Iterator[tuple[slice, int]]:
    """Runs of sorted lengths that round up to one size. With no rounding, each RNA goes alone."""
    start = 0
    for size, run in groupby(lengths, lambda length: -(-length // bucket) * bucket):
        end = start + len(list(run))
        step = 1 if bucket == 1 else end - start
        yield from ((slice(row, row + step), size) for row in range(start, end, step))
        start = end


def backward(network: Network, examples: Sequence[Example], bucket: int = 1) -> float:
    """Add the gradient of the batch's mean loss. The U-Net pads to multiples of `bucket`.

    The LSTM takes the whole batch at once. The U-Net takes one size at a time and frees its
    activations straight away, so memory follows the longest RNA and not the batch.
    """
    weight = network.unet.out.weight
    examples = sorted(examples, key=lambda example: len(example.bases))
    sizes = [len(example.bases) for example in examples]
    lengths = torch.tensor(sizes, device=weight.device)
    bases = pad_sequence([example.bases for example in examples], True).to(weight)
    partner = pad_sequence([example.partners for example in examples], True, -1).to(weight.device)
    partner = functional.pad(partner, (0, -sizes[-1] % bucket), value=-1)

    with mixed_precision(weight.device):
        encoded = network.encode(bases, lengths)
        symbol_loss = tagging_loss(network.tagger(encoded), [example.symbols for example in examples])
    encoded = functional.pad(encoded, (0, 0, 0, -sizes[-1] % bucket))
    total, gradient = symbol_loss.detach(), torch.zeros_like(encoded)
    for rows, size in _groups(sizes, bucket):
        h = encoded[rows, :size].detach().requires_grad_()
        valid = None if bucket == 1 else lengths[rows]
        with mixed_precision(weight.device):
            logits = network.unet(h, valid)
        paired = (partner[rows, :size, None] == torch.arange(size, device=weight.device)).to(weight)
        loss = pair_loss(logits, paired, square_mask(valid, size)).sum() / len(examples)
        loss.backward()
        assert h.grad is not None
        gradient[rows, :size] = h.grad
        total = total + loss.detach()
    torch.autograd.backward([symbol_loss, encoded], [torch.ones_like(symbol_loss), gradient])
    return total.item()


@torch.no_grad()
def probabilities(network: Network, sequence: str) -> Sparse:
    device = network.unet.out.weight.device
    bases = one_hot(sequence.ljust(MIN_LENGTH, "N")).to(device)[None]
    encoded = network.encode(bases, torch.tensor([bases.shape[1]], device=device))
    with mixed_precision(device):
        logits = network.unet(encoded)
    p = logits[0, : len(sequence), : len(sequence)].float().sigmoid()
    return Sparse.from_dense(((p + p.T) / 2).triu(1).cpu().numpy(), PROBABILITY_FLOOR)


class Task:
    def __init__(self, job: Job) -> None:
        device = best_device()
        self.network = network_to_train(job.settings["width"], device)
        self.examples = [Example.of(rna) for rna in job.training()]
        self.validation = job.validation()
        self.cutoff = job.settings["cutoff"]
        self.bucket = bucket_for(device)

    def __len__(self) -> int:
        return len(self.examples)

    def backward(self, batch: Sequence[int]) -> float:
        return backward(self.network, [self.examples[index] for index in batch], self.bucket)

    def validate(self) -> float:
        sequences = [rna.sequence for rna in self.validation]
        predicted = [decode(one, probabilities(self.network, one), self.cutoff) for one in sequences]
        return score(self.validation, predicted)["mcc"]


def load(weights: Arrays, settings: Mapping[str, Any]) -> Callable[[str], Sparse]:
    network = Network(settings["width"])
    restore(network, weights)
    network.to(best_device()).eval()
    return lambda sequence: probabilities(network, sequence)
