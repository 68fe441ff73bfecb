"""Time 2dRNA beside the literal model, on the device that training would use.

usage: python -m benchmarks.twodrna results/quick/experiments/paper/training-all.tsv [--batches N] [--folds N]
"""

import random
import resource
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import Manager, get_context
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
from knotbench.training.lanes import side_by_side
from knotbench.training.lstm import one_hot
from knotbench.twodrna.examples import Example
from knotbench.twodrna.network import Network
from knotbench.twodrna.task import network_to_train, runner_for

BATCH = 16
FOLD_SHARE = 0.9
Work = Callable[[Sequence[Rna]], object]


class Timing(NamedTuple):
    seconds: float
    setup_seconds: float
    peak_mb: int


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


def _steps(work: Work, batches: Iterable[Sequence[Rna]]) -> Iterator[None]:
    for batch in batches:
        work(batch)
        yield


def _time_process(given: Namespace, literal: bool, training: bool, lanes: int, ready: Barrier) -> Timing:
    """Set-up is building the models, a first step on the shortest RNA, and any warm-up."""
    rnas, device = read_records(given.training), best_device()
    sample = random.Random(0).sample(rnas, BATCH * given.batches)
    batches = [sample[first : first + BATCH] for first in range(0, len(sample), BATCH)]
    shortest = min(rnas, key=lambda rna: len(rna.sequence))
    torch.set_flush_denormal(True)
    torch.set_num_threads(max(1, torch.get_num_threads() // ready.parties))
    if given.float32:
        for module in ("training.device", "twodrna.task"):
            patch(f"knotbench.{module}.has_fast_bfloat16", lambda _: False).start()
    marks = [time.perf_counter()]

    def lane(last: bool) -> Iterator[None]:
        model = literal, given.width, device
        work = _trainer(*model, [shortest, *sample]) if training else _predictor(*model)
        for part in ([[shortest], *(batches if given.warm_up else [])], batches):
            yield from _steps(work, part)
            if last:  # Lanes go in step, so the others have handed in this part too.
                torch.get_device_module(device).synchronize()
                ready.wait()
                marks.append(time.perf_counter())
            yield

    side_by_side(lane(number == lanes - 1) for number in range(lanes))
    setup, per_rna = marks[1] - marks[0], (marks[2] - marks[1]) / len(sample)
    if device.type == "cuda":
        peak_mb = torch.cuda.max_memory_reserved() >> 20
    else:
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return Timing(per_rna * len(rnas) * FOLD_SHARE if training else per_rna, setup, peak_mb)


def time_together(given: Namespace, literal: bool, training: bool, folds: int) -> Timing:
    """In new processes, so that peak memory is their own. On a GPU the folds share one, as `--folds` does."""
    processes, lanes = (1, folds) if best_device().type == "cuda" else (folds, 1)
    # The manager closes first, so that one process's failure frees those that wait for it.
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool, Manager() as manager:
        task = _time_process, given, literal, training, lanes, manager.Barrier(processes)
        futures = [pool.submit(*task) for _ in range(processes)]
        seconds, setups, peaks = zip(*(future.result() for future in as_completed(futures)), strict=True)
    return Timing(max(seconds) / folds, max(setups), sum(peaks))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("--batches", type=int, default=4, help="of 16 RNAs, drawn with a fixed seed")
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--folds", type=int, nargs="+", default=[], help="also train this many at once")
    parser.add_argument("--warm-up", action="store_true", help="run the batches once first, as a GPU needs")
    parser.add_argument("--float32", action="store_true", help="as on hardware without fast bfloat16")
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
