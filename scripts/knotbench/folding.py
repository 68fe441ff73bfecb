"""Predict outside the pipeline: one method, on a stream of RNAs, on all cores."""

import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from knotbench import sparse, vienna
from knotbench.config import load_config, read_yaml, recorded_config, require_defined
from knotbench.errors import UserError
from knotbench.files import read_json
from knotbench.methods import runner
from knotbench.methods.base import Context, Failure, Method, Prediction, Predictor, Query, Trainable
from knotbench.sparse import Sparse
from knotbench.structure import Rna
lazy from knotbench.pipeline.plan import Plan

RNAS_PER_TASK = 4
TASKS_PER_WORKER = 8


class Folded(NamedTuple):
    rna: Rna
    probabilities: Sparse | None
    remarks: Mapping[str, object]


def _from_run(run: Path, name: str, experiment: str | None) -> tuple[Method, list[Context]]:
    if not (run / "provenance.json").is_file():
        raise UserError(f"{run} is not a run's folder, such as results/quick: it has no provenance.json")
    config = recorded_config(read_json(run / "provenance.json")["config"])
    experiment = experiment or next(iter(config.run.experiments), "")
    require_defined("--experiment", [experiment], config.run.experiments)
    require_defined(f"the methods of {run}", [name], config.methods_of(experiment))
    plan = Plan(config, ".")
    library = {
        "library": [run / plan.training_of(experiment, name)],
        "roles": [run / plan.roles.format(experiment=experiment)],
    }
    models = [run / model for model in plan.models(experiment, name)]
    if absent := [model for model in models if not model.is_dir()]:
        raise UserError(
            f"{absent[0]} is missing: the run has not finished, or the fold was trained elsewhere"
        )
    return config.methods[name], [Context(model, library) for model in models] or [Context()]


class Folding:
    """A method made ready to predict."""

    def __init__(
        self,
        name: str,
        *,
        config: Path | None = None,
        run: Path | None = None,
        experiment: str | None = None,
        mirror: Path | None = None,
        templates: bool = True,
    ) -> None:
        self.name = name
        if run:
            self.method, contexts = _from_run(run, name, experiment)
        else:
            settings = load_config(read_yaml(config) if config else {})
            require_defined("method", [name], settings.methods)
            mirror = mirror or settings.mirror_folder()
            self.method, contexts = settings.methods[name], [Context(mirror=mirror)]
            if isinstance(self.method, Trainable) and self.method.needs_a_run():
                raise UserError(f"{name} must be trained: use `knotbench run`, then `--run results/PRESET`")
        if missing := self.method.missing():
            raise UserError(f"method {name}: {missing}")
        self._contexts = [replace(context, templates=templates) for context in contexts]

    @cached_property
    def _predictors(self) -> list[Predictor]:
        return [self.method.predictor(context) for context in self._contexts]

    def check(self, rna: Rna) -> Rna:
        if failure := runner.too_long(self.method, rna.sequence):
            raise UserError(f"record {rna.id!r}: {failure.reason}")
        return rna

    def fold(self, rnas: Sequence[Rna]) -> list[Folded]:
        needed = self.method.uses_pair_probabilities
        queries = [
            Query(r.id, r.sequence, vienna.pair_probabilities(r.sequence) if needed else None) for r in rnas
        ]
        folds: list[list[Prediction]] = [[] for _ in rnas]
        for predictor in self._predictors:
            for own, (query, outcome, _) in zip(
                folds, runner.run(self.method, predictor, queries), strict=True
            ):
                if isinstance(outcome, Failure):
                    raise UserError(f"method {self.name} failed on {query.id!r}: {outcome.reason}")
                own.append(outcome)
        results = []
        for rna, query, own in zip(rnas, queries, folds, strict=True):
            scores = sparse.mean([prediction.scores for prediction in own])
            probabilities = scores if self.method.gives_probabilities else query.pair_probabilities
            folded = replace(rna, pairs=runner.structure(self.method, rna.sequence, [scores]))
            results.append(Folded(folded, probabilities, own[0].remarks))
        return results

    def stream(self, rnas: Iterable[Rna], jobs: int = 1) -> Iterator[Folded]:
        """In the order given. Only a few RNAs per worker are in memory at a time."""
        checked, size = map(self.check, rnas), max(RNAS_PER_TASK, self.method.records_per_call())
        first = list(islice(checked, jobs * size))
        size = max(1, min(size, len(first) // jobs))
        remaining = chain(first, checked)
        tasks = iter(lambda: list(islice(remaining, size)), [])
        # A network spreads over the cores by itself, and a GPU does not survive a fork.
        if jobs == 1 or len(first) == 1 or self.method.uses_gpu:
            yield from chain.from_iterable(map(self.fold, tasks))
            return
        os.environ["OMP_NUM_THREADS"] = "1"
        _ = self._predictors  # Loaded once, before the workers are forked.
        workers = min(jobs, max(len(first), 1))
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (self,))
        pending: deque[Future[list[Folded]]] = deque()
        try:
            for task in tasks:
                pending.append(pool.submit(_fold_in_worker, task))
                while pending and (pending[0].done() or len(pending) > TASKS_PER_WORKER * workers):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenProcessPool:
            raise UserError("a worker died, perhaps for lack of memory; try fewer --jobs") from None
        finally:
            pool.shutdown(cancel_futures=True)


_adopted: list[Folding] = []


def _adopt(folding: Folding) -> None:
    _adopted.append(folding)


def _fold_in_worker(rnas: Sequence[Rna]) -> list[Folded]:
    return _adopted[0].fold(rnas)
