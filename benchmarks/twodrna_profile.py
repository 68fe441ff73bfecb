"""Show where 2dRNA's time goes: by operator on a CPU, and by kernel on a GPU.

usage: python -m benchmarks.twodrna_profile results/quick/experiments/paper/training-all.tsv [--batches N]
"""

import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tabulate import tabulate
from torch.profiler import DeviceType, profile

from benchmarks.twodrna_work import Workload, heading, workload_parser

ROWS = 10
NAME_LENGTH = 80


def shares(given: Namespace, training: bool) -> list[tuple[str, float]]:
    """The largest shares of the wall time. An operator's leaves out the operators that it calls."""
    load = Workload(given)
    work = load.new_model(literal=False, training=training)
    for batch in load.first_batches:
        work(batch)
    load.synchronize()
    with profile(acc_events=True) as recorded:
        start = time.perf_counter()
        for batch in load.batches:
            work(batch)
        load.synchronize()
        microseconds = (time.perf_counter() - start) * 1e6
    on_gpu = load.device.type == "cuda"
    spent = {
        event.key: event.self_device_time_total if on_gpu else event.self_cpu_time_total
        for event in recorded.key_averages()
        if (event.device_type == DeviceType.CUDA) == on_gpu and not event.is_user_annotation
    }
    largest = Counter(spent).most_common(ROWS)
    others = sum(spent.values()) - sum(part for _, part in largest)
    rows = [*largest, ("all others", others), ("idle or in Python", microseconds - sum(spent.values()))]
    return [(name[:NAME_LENGTH], part / microseconds) for name, part in rows]


def main() -> None:
    given = workload_parser(__doc__).parse_args()
    print(heading(given))
    for training, job in ((True, "training"), (False, "prediction")):
        # A process each, since training turns off kernel caches that prediction uses.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rows = pool.submit(shares, given, training).result()
        print("\n" + tabulate(rows, (job, "share"), "github", floatfmt=".1%"))


if __name__ == "__main__":
    main()
