"""What 2dRNA's benchmark and its profile run: training and prediction on a fixed sample of batches."""

import random
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest.mock import patch

import torch

from benchmarks.literal_2drna import Literal
from knotbench.formats.tabular import read_records
from knotbench.structure import Rna
from knotbench.training.device import best_device, describe_machine
from knotbench.training.lstm import one_hot
from knotbench.twodrna.examples import Example
from knotbench.twodrna.network import Network
from knotbench.twodrna.task import network_to_train, runner_for

BATCH = 16
Work = Callable[[Sequence[Rna]], object]


def workload_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("training", type=Path)
    parser.add_argument("--batches", type=int, default=4, help="of 16 RNAs, drawn with a fixed seed")
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--warm-up", action="store_true", help="run the batches once first, as a GPU needs")
    parser.add_argument("--float32", action="store_true", help="as on hardware without fast bfloat16")
    return parser


def heading(given: Namespace) -> str:
    return f"{describe_machine()}, {torch.get_num_threads()} threads, width {given.width}"


def _trainer(literal: bool, width: int, device: torch.device, rnas: Sequence[Rna]) -> Work:
    examples = {rna: Example.of(rna) for rna in rnas}
    network = Literal(width).to(device) if literal else network_to_train(width, device)
    runner = network if isinstance(network, Literal) else runner_for(network, list(examples.values()))
    optimiser = torch.optim.Adam(network.parameters(), 0.002, fused=not literal)

    def train(batch: Sequence[Rna]) -> None:
        optimiser.zero_grad()
        runner.backward([examples[rna] for rna in batch])
        optimiser.step()

    return train


def _predictor(literal: bool, width: int, device: torch.device) -> Work:
    if not literal:
        runner = runner_for(Network(width).to(device).eval())
        return lambda batch: runner.probabilities([rna.sequence for rna in batch])
    network = Literal(width).to(device).eval()

    @torch.no_grad()
    def predict(batch: Sequence[Rna]) -> None:
        for rna in batch:
            network(one_hot(rna.sequence).to(device))[1].sigmoid().cpu()

    return predict


class Workload:
    """Making one sets this process's arithmetic. `first_batches` are not to be measured."""

    def __init__(self, given: Namespace) -> None:
        self.width, self.device, self.rnas = given.width, best_device(), read_records(given.training)
        self.sample = random.Random(0).sample(self.rnas, BATCH * given.batches)
        self.batches = [self.sample[first : first + BATCH] for first in range(0, len(self.sample), BATCH)]
        self.shortest = min(self.rnas, key=lambda rna: len(rna.sequence))
        self.first_batches = [[self.shortest], *(self.batches if given.warm_up else [])]
        torch.set_flush_denormal(True)
        if given.float32:
            for module in ("training.device", "twodrna.task"):
                patch(f"knotbench.{module}.has_fast_bfloat16", lambda _: False).start()

    def new_model(self, literal: bool, training: bool) -> Work:
        model = literal, self.width, self.device
        return _trainer(*model, [self.shortest, *self.sample]) if training else _predictor(*model)

    def synchronize(self) -> None:
        torch.get_device_module(self.device).synchronize()
