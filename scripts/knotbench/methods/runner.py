"""Run a method over queries, and turn its folds' scores into a structure."""

import resource
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from knotbench import sparse
from knotbench.limits import over_limit
from knotbench.methods.base import Failure, Method, Prediction, Predictor, Query
from knotbench.sparse import Sparse
from knotbench.structure import BASES, CANONICAL, MIN_SPAN, Pairs


def cpu_seconds() -> float:
    """CPU time of this process and of the programs it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def too_long(method: Method, sequence: str) -> Failure | None:
    reason = over_limit(sequence, method.max_length)
    return Failure(reason) if reason else None


def _settled(method: Method, sequence: str) -> Prediction | Failure | None:
    """The answer, where it is known without the method. Some programs crash on an RNA that cannot pair."""
    if method.scored_as_given or any(
        0 <= sequence.find(pair[0]) <= sequence.rfind(pair[1]) - MIN_SPAN for pair in CANONICAL
    ):
        return too_long(method, sequence)
    return too_long(method, sequence) or Prediction(Sparse.certain(()))


def run(
    method: Method, predictor: Predictor, queries: Iterable[Query]
) -> Iterator[tuple[Query, Prediction | Failure, float]]:
    """Each query in order, with its outcome and its CPU seconds."""
    remaining = iter(queries)
    while batch := list(islice(remaining, method.records_per_call())):
        settled = [_settled(method, query.sequence) for query in batch]
        asked = [query for query, outcome in zip(batch, settled, strict=True) if outcome is None]
        start = cpu_seconds()
        answers = iter(predictor(asked) if asked else ())
        seconds = (cpu_seconds() - start) / len(batch)
        for query, outcome in zip(batch, settled, strict=True):
            yield query, next(answers) if outcome is None else outcome, seconds


def structure(method: Method, sequence: str, folds: Sequence[Sparse]) -> Pairs:
    """Average the folds and decode. Unknown bases stay unpaired."""
    pairs = method.decode(sequence, sparse.mean(folds))
    if method.scored_as_given:
        return pairs
    return tuple((i, j) for i, j in pairs if sequence[i] in BASES and sequence[j] in BASES)
