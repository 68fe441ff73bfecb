"""Train a prepared fold where there is only torch and numpy: `python -m knotbench.training FOLD MODEL`."""

import logging
from argparse import ArgumentParser
from pathlib import Path

from knotbench.errors import UserError, exit_on_user_error
from knotbench.training.job import Job


def main() -> None:
    parser = ArgumentParser(
        "python -m knotbench.training", description="Train one fold; run again to resume."
    )
    parser.add_argument("fold", type=Path, help="results/PRESET/work/folds/EXPERIMENT/METHOD/foldN")
    parser.add_argument("model", type=Path, help="results/PRESET/models/EXPERIMENT/METHOD/foldN")
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with exit_on_user_error():
        job = Job.read(given.fold)
        if not job.module:
            raise UserError(f"{job.name} is not trained by the built-in trainer")
        job.run(given.model)


if __name__ == "__main__":
    main()
