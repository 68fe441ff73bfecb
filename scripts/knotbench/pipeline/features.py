"""Features that several methods share: stored by sequence, with the CPU time that each took."""

import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from knotbench.progress import with_progress
from knotbench.sparse import Sparse, load_sparse, save_sparse


def save_features(path: Path, sequences: Collection[str], compute: Callable[[str], Sparse]) -> None:
    features, seconds = {}, []
    for sequence in with_progress(sequences, " ".join(path.with_suffix("").parts[-3:])):
        start = time.process_time()
        features[sequence] = compute(sequence)
        seconds.append(time.process_time() - start)
    save_sparse(path, features, seconds)


def load_features(paths: Iterable[Path]) -> tuple[dict[str, Sparse], dict[str, float]]:
    features: dict[str, Sparse] = {}
    seconds: dict[str, float] = {}
    for path in paths:
        shard, took = load_sparse(path)
        features |= shard
        seconds |= zip(shard, took, strict=True)
    return features, seconds
