"""Train a prepared fold where there is only torch and numpy: `python -m knotbench.training FOLD MODEL`."""

import logging
import time
from argparse import ArgumentParser
from pathlib import Path

from knotbench.errors import UserError, exit_on_user_error
from knotbench.formats.reader import SEQUENCES, read
from knotbench.parts import Part
from knotbench.training.job import Job, load_model


def predict(job: Job, model: Path, fasta: Path) -> Part:
    scores = load_model(model, job.module)
    part = Part(settings={"seed": job.seed, **job.settings, **job.schedule})
    for rna in read(fasta, SEQUENCES):
        start = time.process_time()
        part.scores[rna.id] = scores(rna.sequence)
        part.seconds[rna.id] = time.process_time() - start
    return part


def main() -> None:
    parser = ArgumentParser(
        "python -m knotbench.training", description="Train one fold; run again to resume."
    )
    parser.add_argument("fold", type=Path, help="results/PRESET/work/folds/EXPERIMENT/METHOD/foldN")
    parser.add_argument("model", type=Path, help="results/PRESET/models/EXPERIMENT/METHOD/foldN")
    parser.add_argument(
        "--predict",
        nargs=2,
        action="append",
        default=[],
        type=Path,
        metavar=("FASTA", "NPZ"),
        help="then save this fold's scores, as results/PRESET/work/parts/SET/METHOD/foldN.npz",
    )
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with exit_on_user_error():
        job = Job.read(given.fold)
        if not job.module:
            raise UserError(f"{job.name} is not trained by the built-in trainer")
        if given.predict and job.extras:
            raise UserError(f"{job.name} needs features, so only the pipeline can predict with it")
        job.run(given.model)
        for fasta, output in given.predict:
            predict(job, given.model, fasta).save(output)


if __name__ == "__main__":
    main()
