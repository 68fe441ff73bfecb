"""Train prepared folds where there is only torch and numpy: `python -m knotbench.training FOLD MODEL`."""

import logging
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from knotbench.errors import UserError, exit_on_user_error, located
from knotbench.formats.reader import SEQUENCES, read
from knotbench.limits import require_within_limit
from knotbench.parts import Part
from knotbench.structure import MAX_LENGTH, Rna
from knotbench.training.job import TRAINING, VALIDATION, Job, load_model, origin_of
from knotbench.training.lanes import MAX_LANES, side_by_side
from knotbench.twodrna.decode import LONGEST_RNA

NUMBER = "{}"
LENGTH_LIMITS = {"knotbench.twodrna.task": LONGEST_RNA}
"""A fold does not know the run's `max_length`, which applies when folds are averaged."""


def within_limit(job: Job, file: Path, rnas: list[Rna]) -> list[Rna]:
    with located(file):
        require_within_limit(rnas, LENGTH_LIMITS.get(job.module, MAX_LENGTH))
    return rnas


def predict(job: Job, model: Path, rnas: list[Rna]) -> Part:
    """The RNAs are predicted together, so each gets an equal share of the time."""
    scores, ids = load_model(model, job.module), [rna.id for rna in rnas]
    start = time.process_time()
    found = dict(zip(ids, scores([rna.sequence for rna in rnas]), strict=True))
    seconds = dict.fromkeys(ids, (time.process_time() - start) / len(ids))
    return Part(found, seconds, origin=origin_of(model, rnas))


def fold_steps(given: Namespace, number: int | None) -> Iterator[None]:
    def own(path: Path) -> Path:
        return path if number is None else Path(str(path).replace(NUMBER, str(number)))

    job, model = Job.read(own(given.fold)), own(given.model)
    if not job.module:
        raise UserError(f"{job.name} is not trained by the built-in trainer")
    if given.predict and job.extras:
        raise UserError(f"{job.name} needs features, so only the pipeline can predict with it")
    within_limit(job, job.folder / TRAINING, job.training())
    within_limit(job, job.folder / VALIDATION, job.validation())
    tests = {own(output): within_limit(job, fasta, read(fasta, SEQUENCES)) for fasta, output in given.predict}
    yield  # So that every fold's input is checked before any trains.
    if job.has_made(model):
        logging.info("%s: already trained", job.name)
    else:
        yield from job.steps(model)
    for output, rnas in tests.items():
        predict(job, model, rnas).save(output)


def main() -> None:
    parser = ArgumentParser("python -m knotbench.training", description="Train a fold; run again to resume.")
    parser.add_argument("fold", type=Path, help="results/PRESET/work/folds/EXPERIMENT/METHOD/foldN")
    parser.add_argument("model", type=Path, help="results/PRESET/models/EXPERIMENT/METHOD/foldN")
    parser.add_argument(
        "--predict",
        nargs=2,
        action="append",
        default=[],
        type=Path,
        metavar=("FASTA", "NPZ"),
        help="then save this fold's scores, as FOLDER/SET/METHOD/foldN.npz for `finished_folds: FOLDER`",
    )
    parser.add_argument(
        "--folds",
        nargs="+",
        type=int,
        metavar="N",
        help=f"train these folds side by side, with each one's number in place of {NUMBER} in the paths",
    )
    given = parser.parse_args()
    numbers = list(dict.fromkeys(given.folds or [None]))
    if len(numbers) > MAX_LANES:
        parser.error(f"--folds takes at most {MAX_LANES} folds")
    for path in (given.fold, given.model, *(output for _, output in given.predict)):
        if given.folds and NUMBER not in str(path):
            parser.error(f"with --folds, {path} needs {NUMBER} where the fold's number goes")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with exit_on_user_error():
        side_by_side(fold_steps(given, number) for number in numbers)


if __name__ == "__main__":
    main()
