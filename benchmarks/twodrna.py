"""Time 2dRNA beside the literal model, on the device that training would use.

usage: python -m benchmarks.twodrna results/quick/experiments/paper/training-all.tsv [--batches N] [--folds N]
"""

import random
import resource
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier
from typing import NamedTuple
from unittest.mock import patch

import torch
from tabulate import tabulate

from benchmarks.literal_2drna import Literal
from knotbench.formats.tabular import read_records
from knotbench.structure import Rna
from knotbench.training.device import best_device, describe_machine
from knotbench.training.lstm import one_hot
from knotbench.twodrna.network import Network
from knotbench.twodrna.task import Example, backward, bucket_for, network_to_train, probabilities

BATCH = 16
FOLD_SHARE = 0.9
Work = Callable[[Sequence[Rna]], None]


class Timing(NamedTuple):
    seconds: float
    setup_seconds: float
    peak_mb: int


def _trainer(literal: bool, width: int, device: torch.device) -> Work:
    network = Literal(width).to(device) if literal else network_to_train(width, device)
    optimiser = torch.optim.Adam(network.parameters(), 0.002, fused=not literal)
    step = (
        network.backward
        if isinstance(network, Literal)
        else partial(backward, network, bucket=bucket_for(device))
    )

    def train(rnas: Sequence[Rna]) -> None:
        optimiser.zero_grad()
        step([Example.of(rna) for rna in rnas])
        optimiser.step()

    return train


def _predictor(literal: bool, width: int, device: torch.device) -> Work:
    network = (Literal(width) if literal else Network(width)).to(device).eval()

    @torch.no_grad()
    def predict(rnas: Sequence[Rna]) -> None:
        for rna in rnas:
            if isinstance(network, Literal):
                network(one_hot(rna.sequence).to(device))[1].sigmoid().cpu()
            else:
                probabilities(network, rna.sequence)

    return predict


def _time_process(given: Namespace, literal: bool, training: bool, ready: Barrier) -> Timing:
    """Set-up is building the model, a first step on the shortest RNA, and any warm-up."""
    rnas, device = read_records(given.training), best_device()
    sample = random.Random(0).sample(rnas, BATCH * given.batches)
    batches = [sample[first : first + BATCH] for first in range(0, len(sample), BATCH)]
    torch.set_flush_denormal(True)
    torch.set_num_threads(max(1, torch.get_num_threads() // ready.parties))
    if given.float32:
        patch("knotbench.twodrna.task.mixed_precision", lambda _: nullcontext()).start()

    def run(work: Work, batches: Sequence[Sequence[Rna]]) -> float:
        for batch in batches:
            work(batch)
        torch.get_device_module(device).synchronize()
        return time.perf_counter()

    start = time.perf_counter()
    work = (_trainer if training else _predictor)(literal, given.width, device)
    shortest = min(rnas, key=lambda rna: len(rna.sequence))
    setup = run(work, [[shortest], *(batches if given.warm_up else [])]) - start
    ready.wait()
    start = time.perf_counter()
    per_rna = (run(work, batches) - start) / len(sample)
    if device.type == "cuda":
        peak_mb = torch.cuda.max_memory_allocated() >> 20
    else:
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return Timing(per_rna * len(rnas) * FOLD_SHARE if training else per_rna, setup, peak_mb)


def time_together(given: Namespace, literal: bool, training: bool, processes: int) -> Timing:
    """New processes, so that peak memory is their own, which start together and share the device."""
    context = get_context("spawn")
    # The manager closes first, so that one process's failure frees those that wait for it.
    with ProcessPoolExecutor(processes, context) as pool, context.Manager() as manager:
        ready = manager.Barrier(processes)
        futures = [pool.submit(_time_process, given, literal, training, ready) for _ in range(processes)]
        seconds, setups, peaks = zip(*(future.result() for future in as_completed(futures)), strict=True)
    return Timing(max(seconds) / processes, max(setups), sum(peaks))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("--batches", type=int, default=4, help="of 16 RNAs, drawn with a fixed seed")
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--folds", type=int, nargs="+", default=[], help="also train this many at once")
    parser.add_argument("--warm-up", action="store_true", help="run the batches once first, as a GPU needs")
    parser.add_argument("--float32", action="store_true", help="as on hardware without bfloat16")
    given = parser.parse_args()
    rows = []
    for training, job in ((True, "training, per fold-epoch"), (False, "prediction, per RNA")):
        timings = {"literal": time_together(given, True, training, 1)}
        for folds in [1, *given.folds] if training else [1]:
            name = "knotbench" if folds == 1 else f"knotbench, {folds} folds at once"
            timings[name] = time_together(given, False, training, folds)
        rows += [
            (job, name, seconds, timings["literal"].seconds / seconds, setup, peak_mb)
            for name, (seconds, setup, peak_mb) in timings.items()
        ]
    print(f"{describe_machine()}, {torch.get_num_threads()} threads, width {given.width}")
    header = ("", "model", "seconds", "speed-up", "set-up s", "peak MB")
    print(tabulate(rows, header, "github", floatfmt=("", "", ".4g", ".1f", ".1f")))


if __name__ == "__main__":
    main()
