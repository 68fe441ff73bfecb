"""A fold's folder: everything that one training needs, so that it can be copied to another machine."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from knotbench.errors import UserError
from knotbench.files import read_json, read_rows, sha256, write_tsv
from knotbench.formats.tabular import read_records
from knotbench.structure import Rna
from knotbench.training.origin import Origin, recipe, training_digest

TRAINING, VALIDATION, JOB = "training.tsv", "validation.tsv", "job.json"
WEIGHTS, CURVE = "weights.npz", "curve.tsv"


@dataclass(frozen=True)
class Job:
    """`module` has a class `Task(job)` for the trainer, and `load(weights, settings)` for prediction.

    `extras` are further input files by name, such as features.
    """

    folder: Path
    name: str
    seed: int
    module: str
    settings: Mapping[str, Any]
    schedule: Mapping[str, Any]
    extras: Mapping[str, list[str]]

    @classmethod
    def read(cls, folder: Path) -> "Job":
        return cls(folder, **read_json(folder / JOB))

    def training(self) -> list[Rna]:
        """Balancing lists an RNA several times."""
        return read_records(self.folder / TRAINING)

    def validation(self) -> list[Rna]:
        return read_records(self.folder / VALIDATION)

    def files(self, name: str) -> list[Path]:
        return [self.folder / path for path in self.extras[name]]

    def fingerprint(self) -> str:
        paths = [self.folder / name for name in (JOB, TRAINING, VALIDATION)]
        paths += [path for name in self.extras for path in self.files(name)]
        return hashlib.sha256("".join(map(sha256, paths)).encode()).hexdigest()

    def about(self) -> dict[str, Any]:
        """What is stored beside the weights."""
        return {
            "module": self.module,
            "settings": self.settings,
            "schedule": self.schedule,
            "seed": self.seed,
            "data": training_digest(self.training(), self.validation()),
        }

    def has_made(self, model: Path) -> bool:
        """Whether the folder `model` holds the finished weights of this very training."""
        from knotbench.training.weights import load_weights

        weights = model / WEIGHTS
        return weights.exists() and load_weights(weights)[1].get("fingerprint") == self.fingerprint()

    def run(self, model: Path) -> None:
        """Train, resuming if there is a checkpoint, and write weights and curve into the folder `model`."""
        for _ in self.steps(model):
            pass

    def steps(self, model: Path) -> Iterator[None]:
        """`run`, pausing after each step."""
        from knotbench.training.checkpoint import Epoch
        from knotbench.training.device import describe_machine
        from knotbench.training.trainer import Schedule, training_steps
        from knotbench.training.weights import save_weights

        # The checkpoint stays outside `model`, which Snakemake deletes when a job fails.
        checkpoint = self.folder / "checkpoint.npz"
        build = partial(import_module(self.module).Task, self)
        schedule, fingerprint = Schedule(**self.schedule), self.fingerprint()
        progress = yield from training_steps(build, schedule, self.seed, self.name, checkpoint, fingerprint)
        write_tsv(model / CURVE, Epoch._fields, progress.curve)
        about = self.about() | {"fingerprint": fingerprint, "machine": describe_machine()}
        save_weights(model / WEIGHTS, progress.weights, about)
        checkpoint.unlink()


def load_model(model: Path, module: str) -> Callable[..., Any]:
    """What `module`'s `load` makes of the weights in this folder."""
    from knotbench.training.weights import load_weights

    weights, about = load_weights(model / WEIGHTS)
    if about["module"] != module:
        raise UserError(f"{model}: holds weights for {about['module']}, not {module}")
    return import_module(module).load(weights, about["settings"])


def read_curve(model: Path) -> list[dict[str, str]]:
    """One row per epoch; none for a model that was not made by the built-in trainer."""
    return read_rows(model / CURVE) if (model / CURVE).exists() else []


def origin_of(model: Path, test: Sequence[Rna]) -> Origin:
    """For the scores that the weights in this folder give these RNAs."""
    from knotbench.training.weights import load_weights

    about = load_weights(model / WEIGHTS)[1]
    return Origin(recipe=recipe(about, test), machine=about.get("machine", ""), curve=read_curve(model))
