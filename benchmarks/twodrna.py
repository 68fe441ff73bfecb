"""Time 2dRNA beside the literal model, on the device that training would use.

usage: python -m benchmarks.twodrna results/quick/experiments/paper/training-all.tsv [--batches N]
"""

import json
import random
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from tabulate import tabulate

from benchmarks.literal_2drna import Literal
from benchmarks.measure import measure
from knotbench.formats.tabular import read_records
from knotbench.structure import Rna
from knotbench.training.device import best_device
from knotbench.training.lstm import one_hot
from knotbench.twodrna.network import Network
from knotbench.twodrna.task import Example, backward, bucket_for, probabilities

BATCH = 16
FOLD_SHARE = 0.9


def _worker(model: str, job: str, width: int, device: torch.device) -> Callable[[Sequence[Rna]], object]:
    network = (Literal(width) if model == "literal" else Network(width)).to(device).train(job == "training")
    optimiser = torch.optim.Adam(network.parameters(), 0.002, fused=model != "literal")

    def train(rnas: Sequence[Rna]) -> None:
        optimiser.zero_grad()
        step = (
            network.backward
            if isinstance(network, Literal)
            else partial(backward, network, bucket=bucket_for(device))
        )
        step([Example.of(rna) for rna in rnas])
        optimiser.step()

    @torch.no_grad()
    def predict(rnas: Sequence[Rna]) -> None:
        for rna in rnas:
            if isinstance(network, Literal):
                network(one_hot(rna.sequence).to(device))[1].sigmoid().cpu()
            else:
                probabilities(network, rna.sequence)

    return train if job == "training" else predict


def time_one(given: Namespace) -> None:
    """Set-up is building the model and a first step on the shortest RNA."""
    rnas, device, (model, job) = read_records(given.training), best_device(), given.only
    sample = random.Random(0).sample(rnas, BATCH * given.batches)
    torch.set_flush_denormal(True)
    start = time.perf_counter()
    work = _worker(model, job, given.width, device)
    work([min(rnas, key=lambda rna: len(rna.sequence))])
    ready = time.perf_counter()
    for first in range(0, len(sample), BATCH):
        work(sample[first : first + BATCH])
    per_rna = (time.perf_counter() - ready) / len(sample)
    seconds = per_rna * len(rnas) * FOLD_SHARE if job == "training" else per_rna
    gpu_mb = torch.cuda.max_memory_allocated() / 2**20 if device.type == "cuda" else None
    print(json.dumps([ready - start, seconds, gpu_mb]))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("--batches", type=int, default=4, help="of 16 RNAs, drawn with a fixed seed")
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--float32", action="store_true", help="as on hardware without bfloat16")
    parser.add_argument("--only", nargs=2, help=SUPPRESS)
    given = parser.parse_args()
    if given.only:
        without_bfloat16 = patch("knotbench.twodrna.task.mixed_precision", lambda _: nullcontext())
        with without_bfloat16 if given.float32 else nullcontext():
            return time_one(given)
    rows = []
    for job, unit in (("training", "fold-epoch"), ("prediction", "RNA")):
        seconds = {}
        for model in ("literal", "knotbench"):  # One process each, so that peak memory is its own.
            cost = measure(sys.executable, "-m", "benchmarks.twodrna", *sys.argv[1:], "--only", model, job)
            setup, seconds[model], gpu_mb = json.loads(cost.output.splitlines()[-1])
            ratio = seconds["literal"] / seconds[model]
            rows.append(
                (job, model, f"{seconds[model]:.4g} per {unit}", ratio, setup, round(gpu_mb or cost.peak_mb))
            )
    print(f"{best_device()}, {torch.get_num_threads()} threads, width {given.width}")
    print(
        tabulate(rows, ("", "model", "seconds", "speed-up", "set-up s", "peak MB"), "github", floatfmt=".1f")
    )


if __name__ == "__main__":
    main()
