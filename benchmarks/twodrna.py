"""Time 2dRNA beside the literal model, on the device that training would use.

usage: python -m benchmarks.twodrna results/quick/experiments/paper/training-all.tsv [--batches N] [--folds N]
"""

import resource
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import Manager, get_context
from threading import Barrier
from typing import NamedTuple

import torch
from tabulate import tabulate

from benchmarks.twodrna_work import Work, Workload, heading, workload_parser
from knotbench.structure import Rna
from knotbench.training.device import best_device
from knotbench.training.lanes import side_by_side

FOLD_SHARE = 0.9


class Timing(NamedTuple):
    seconds: float
    setup_seconds: float
    peak_mb: int


def _steps(work: Work, batches: Iterable[Sequence[Rna]]) -> Iterator[None]:
    for batch in batches:
        work(batch)
        yield


def _time_process(given: Namespace, literal: bool, training: bool, lanes: int, ready: Barrier) -> Timing:
    """Set-up is building the models, a first step on the shortest RNA, and any warm-up."""
    load = Workload(given)
    torch.set_num_threads(max(1, torch.get_num_threads() // ready.parties))
    marks = [time.perf_counter()]

    def lane(last: bool) -> Iterator[None]:
        work = load.new_model(literal, training)
        for part in (load.first_batches, load.batches):
            yield from _steps(work, part)
            if last:  # Lanes go in step, so the others have handed in this part too.
                load.synchronize()
                ready.wait()
                marks.append(time.perf_counter())
            yield

    side_by_side(lane(number == lanes - 1) for number in range(lanes))
    setup, per_rna = marks[1] - marks[0], (marks[2] - marks[1]) / len(load.sample)
    if load.device.type == "cuda":
        peak_mb = torch.cuda.max_memory_reserved() >> 20
    else:
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return Timing(per_rna * len(load.rnas) * FOLD_SHARE if training else per_rna, setup, peak_mb)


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
    parser = workload_parser(__doc__)
    parser.add_argument("--folds", type=int, nargs="+", default=[], help="also train this many at once")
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
    print(heading(given))
    header = ("", "model", "seconds", "speed-up", "set-up s", "peak MB")
    print(tabulate(rows, header, "github", floatfmt=("", "", ".4g", ".1f", ".1f")))


if __name__ == "__main__":
    main()
