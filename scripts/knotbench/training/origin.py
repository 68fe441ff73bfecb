"""What a fold's scores came from, so that only folds of one and the same experiment are averaged."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from knotbench.errors import UserError
from knotbench.structure import Rna

TRAINING_RNAS, TEST_RNAS = "training RNAs", "test RNAs"


class Origin(TypedDict):
    """Only `recipe` must match. `machine` is where the training ended, and `curve` has its epochs."""

    recipe: dict[str, Any]
    machine: str
    curve: list[dict[str, str]]


def _digest(value: object) -> str:
    """Of content, not of files, whose layout a later release may change."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def training_digest(*sets: Iterable[Rna]) -> str:
    return _digest([[(rna.sequence, rna.pairs) for rna in rnas] for rnas in sets])


def settings_in(job: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a recipe that is known before there is any data."""
    return {"module": job["module"], **job["settings"], **job["schedule"], "seed": job["seed"]}


def recipe(about: Mapping[str, Any], test: Sequence[Rna]) -> dict[str, Any]:
    """From what `Job.about` says, and the RNAs that were predicted."""
    known = settings_in(about)
    if "data" in about:
        known[TRAINING_RNAS] = about["data"]
    return known | {TEST_RNAS: _digest(sorted((rna.id, rna.sequence) for rna in test))}


def require_same(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    differences = [
        f"other {key}" if key in (TRAINING_RNAS, TEST_RNAS) else f"{key} {found[key]}, not {wanted[key]}"
        for key in found
        if key in wanted and found[key] != wanted[key]
    ]
    if differences:
        raise UserError(
            f"this fold is not from this run's settings and data: it has {'; '.join(differences)}. "
            "Give the config its settings, or take the fold away to have it trained again."
        )
