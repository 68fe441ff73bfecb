"""Training 2dRNA, and predicting with it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from knotbench.files import Arrays
from knotbench.scoring import score
from knotbench.sparse import Sparse
from knotbench.training.device import best_device, has_fast_bfloat16, limit_kernel_caches
from knotbench.training.job import Job
from knotbench.training.weights import restore
from knotbench.twodrna.decode import decode
from knotbench.twodrna.examples import Example
from knotbench.twodrna.network import Network
from knotbench.twodrna.one_by_one import OneByOne


class Runner(Protocol):
    def backward(self, examples: Sequence[Example]) -> Tensor: ...

    def probabilities(self, sequences: Sequence[str]) -> list[Sparse]: ...


def runner_for(network: Network, training: Sequence[Example] = ()) -> Runner:
    device = network.unet.out.weight.device
    if device.type != "cuda" or not has_fast_bfloat16(device):  # Triton needs a GPU that has bfloat16.
        return OneByOne(network)
    from knotbench.twodrna.packed import Packed

    return Packed(network, max((len(example.bases) for example in training), default=0))


def network_to_train(width: int, device: torch.device) -> Network:
    limit_kernel_caches()
    return Network(width).to(device)


class Task:
    def __init__(self, job: Job) -> None:
        self.network = network_to_train(job.settings["width"], best_device())
        self.examples = [Example.of(rna) for rna in job.training()]
        self.runner = runner_for(self.network, self.examples)
        self.validation = job.validation()
        self.cutoff = job.settings["cutoff"]

    def __len__(self) -> int:
        return len(self.examples)

    def backward(self, batch: Sequence[int]) -> Tensor:
        return self.runner.backward([self.examples[index] for index in batch])

    def validate(self) -> float:
        sequences = [rna.sequence for rna in self.validation]
        found = zip(sequences, self.runner.probabilities(sequences), strict=True)
        return score(self.validation, [decode(*each, self.cutoff) for each in found])["mcc"]


def load(weights: Arrays, settings: Mapping[str, Any]) -> Callable[[Sequence[str]], list[Sparse]]:
    network = Network(settings["width"])
    restore(network, weights)
    return runner_for(network.to(best_device()).eval()).probabilities
