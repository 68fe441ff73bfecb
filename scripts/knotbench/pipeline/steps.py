"""What the training and prediction rules run."""

import logging
import os
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata
from itertools import zip_longest
from pathlib import Path
from typing import Any

from knotbench import __version__
from knotbench.config import recorded_config
from knotbench.data import splits
from knotbench.data.settings import Band
from knotbench.data.steps import read_roles
from knotbench.errors import UserError, located
from knotbench.files import read_json, write_json, write_tsv
from knotbench.formats.reader import SEQUENCES, read
from knotbench.formats.tabular import read_records, write_predictions, write_records
from knotbench.limits import require_within_limit
from knotbench.methods import AnyMethod, runner
from knotbench.methods.base import Context, Failure, Network, Prediction, Query, Trainable
from knotbench.parts import Part
from knotbench.pipeline.features import load_features, save_features
from knotbench.pipeline.shards import shard_of
from knotbench.progress import with_progress
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training import job as training_job
from knotbench.training.origin import recipe, require_same
lazy from knotbench import vienna

log = logging.getLogger(__name__)
LIBRARIES = ("snakemake", "torch", "numpy", "scipy", "numba", "ViennaRNA", "rapidfuzz")
Extras = dict[str, list[Path]]


def pair_probabilities(fasta: Path, shard: str, output: Path) -> None:
    rnas = shard_of(read(fasta, SEQUENCES), shard)
    sequences = dict.fromkeys(rna.sequence for rna in rnas if len(rna.sequence) <= vienna.MAX_LENGTH)
    save_features(output, sequences, vienna.pair_probabilities)


def prepare_fold(
    job: dict[str, Any],
    fold: int,
    bands: list[Band],
    records: Path,
    roles: Path,
    extras: Extras,
    output: Path,
) -> None:
    folder = output.parent
    with located(job["name"]):
        training, validation = splits.fold_of(read_records(records), read_roles(roles), fold)
    write_records(folder / training_job.TRAINING, splits.balanced(training, bands))
    write_records(folder / training_job.VALIDATION, validation)
    relative = {name: [os.path.relpath(path, folder) for path in paths] for name, paths in extras.items()}
    write_json(output, job | {"extras": relative})


def train(method: AnyMethod, job: Path, model: Path) -> None:
    assert isinstance(method, Trainable)
    prepared = training_job.Job.read(job.parent)
    with located(prepared.name):
        require_within_limit(prepared.training() + prepared.validation(), method.max_length)
        model.mkdir(parents=True, exist_ok=True)
        method.train(job.parent, model)


def _tolerate(method: AnyMethod, failure: str) -> None:
    if not method.tolerate_failures:
        raise UserError(f"{failure}. To score such RNAs 0 instead, set `tolerate_failures: true`.")
    log.warning(failure)


def predict(
    name: str,
    method: AnyMethod,
    fasta: Path,
    shard: str,
    model: Path | None,
    probabilities: list[Path],
    extras: Extras,
    output: Path,
) -> None:
    """One fold's or one shard's scores, with each RNA's CPU time and any tolerated failure."""
    rnas = shard_of(read(fasta, SEQUENCES), shard)
    features, feature_seconds = load_features(probabilities)
    queries = [Query(rna.id, rna.sequence, features.get(rna.sequence)) for rna in rnas]
    with located(f"method {name}"):
        predictor = method.predictor(Context(model, extras))
    part = Part(settings=method.model_dump(mode="json", by_alias=True))
    if model and isinstance(method, Network):
        part.origin = training_job.origin_of(model, rnas)
    for query, outcome, took in runner.run(method, predictor, with_progress(queries, name)):
        if isinstance(outcome, Failure):
            _tolerate(method, f"method {name} failed on {query.id!r}: {outcome.reason}")
            part.failures[query.id] = outcome.reason
            outcome = Prediction(Sparse.certain(()))
        part.scores[query.id], part.seconds[query.id] = outcome.scores, took
        part.shared_seconds[query.id] = feature_seconds.get(query.sequence, 0) + outcome.shared_seconds
    part.save(output)


def _checked_parts(paths: list[Path], jobs: list[Path], rnas: list[Rna]) -> Iterator[Part]:
    """A fold may have come from another machine, so it must be what its job would have made."""
    for path, job in zip_longest(paths, jobs):
        part = Part.load(path)
        if part.origin:
            with located(path):
                require_same(part.origin["recipe"], recipe(training_job.Job.read(job.parent).about(), rnas))
        yield part


def combine(
    method: AnyMethod,
    fasta: Path,
    parts: list[Path],
    finished: dict[int, Path],
    jobs: list[Path],
    predictions: Path,
    costs: Path,
) -> None:
    """Join shards, average folds, and decode. `finished` has the folds that `parts` skips, by number."""
    rnas, paths = read(fasta, SEQUENCES), list(parts)
    for fold, path in sorted(finished.items()):
        paths.insert(fold, path)
    folds: dict[str, list[Sparse]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    shared: dict[str, float] = {}
    failures: dict[str, str] = {}
    for part in _checked_parts(paths, jobs, rnas):
        shared |= part.shared_seconds
        failures |= part.failures
        for name, matrix in part.scores.items():
            folds[name].append(matrix)
            seconds[name] += part.seconds[name]
    if set(folds) != {rna.id for rna in rnas} or len({len(found) for found in folds.values()}) > 1:
        raise UserError(f"the files in {paths[0].parent} are not all for the RNAs of {fasta}")
    if finished:  # They were made under other limits, or none.
        failures |= {rna.id: why.reason for rna in rnas if (why := runner.too_long(method, rna.sequence))}
        for name, reason in failures.items():
            _tolerate(method, f"{fasta}: {name!r}: {reason}")
    structures, rows = {}, []
    timed_elsewhere = method.scored_as_given or finished
    for rna in rnas:
        start = runner.cpu_seconds()
        failed = rna.id in failures
        structures[rna.id] = () if failed else runner.structure(method, rna.sequence, folds[rna.id])
        took = seconds[rna.id] + shared.get(rna.id, 0) + runner.cpu_seconds() - start
        rows.append((rna.id, "" if timed_elsewhere else round(took, 6), int(failed)))
    write_predictions(predictions, structures)
    write_tsv(costs, ("id", "cpu_seconds", "failed"), rows)


def provenance(config: dict[str, Any], summaries: list[Path], output: Path) -> None:
    methods = recorded_config(config).methods
    datasets = {path.parent.name: read_json(path) for path in summaries}
    versions = {"knotbench": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in LIBRARIES}
    if cdhit := {summary["cd-hit"] for summary in datasets.values()} - {None}:
        versions["cd-hit"] = ", ".join(sorted(cdhit))
    write_json(
        output,
        {
            "format": 1,
            "platform": platform.platform(),
            "versions": versions,
            "programs": {name: found for name in methods if (found := methods[name].programs())},
            "dataset_sha256": {name: summary["sha256"] for name, summary in datasets.items()},
            "config": config,
        },
    )
