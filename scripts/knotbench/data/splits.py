"""Test draws, folds and length balancing."""

import hashlib
from collections.abc import Iterable, Sequence

from knotbench.data.settings import Band, TestSet, Training
from knotbench.errors import UserError
from knotbench.structure import Rna

LENGTH_BIN = 100
ALWAYS_VALIDATION, ALWAYS_TRAINING = "validation", "training"
Roles = dict[str, str]
"""By id: the number of the fold that validates on it, ALWAYS_VALIDATION or ALWAYS_TRAINING."""


def shuffled(rnas: Iterable[Rna], seed: int, purpose: str) -> list[Rna]:
    """An order that depends on seed and ids alone: not on input order, nor on any library's generator."""
    return sorted(rnas, key=lambda rna: hashlib.sha256(f"{purpose} {seed} {rna.id}".encode()).digest())


def _of_type(rnas: Sequence[Rna], wanted: str) -> list[Rna]:
    if found := [rna for rna in rnas if rna.type == wanted]:
        return found
    raise UserError(f"no RNA has the type {wanted!r}; the types are {sorted({rna.type for rna in rnas})}")


def select_test(rnas: Sequence[Rna], test: TestSet, seed: int) -> list[Rna]:
    if test.type:
        return _of_type(rnas, test.type)
    if test.draw is None:
        return list(rnas)
    order = shuffled(rnas, seed, "test")
    if isinstance(test.draw, float):
        drawn = order[: int(test.draw * len(order))]
    else:
        drawn = []
        for index, wanted in enumerate(test.draw):
            members = [rna for rna in order if len(rna.sequence) // LENGTH_BIN == index]
            if len(members) < wanted:
                lengths = f"{index * LENGTH_BIN}-{(index + 1) * LENGTH_BIN - 1} nt"
                raise UserError(
                    f"`draw` wants {wanted} RNAs of {lengths} and there are {len(members)}; "
                    "lower it, or give a fraction such as 0.1"
                )
            drawn += members[:wanted]
    if not drawn:
        raise UserError(f"`draw` takes none of the {len(rnas)} RNAs; raise it")
    return sorted(drawn, key=lambda rna: rna.id)


def without(rnas: Iterable[Rna], others: Iterable[Rna]) -> list[Rna]:
    """The RNAs whose sequence is not among `others`."""
    sequences = {rna.sequence for rna in others}
    return [rna for rna in rnas if rna.sequence not in sequences]


def assign_roles(
    experiment: Training, rnas: Sequence[Rna], validation: Sequence[Rna]
) -> tuple[list[Rna], Roles]:
    """All the RNAs that a method may learn from, and the role of each."""
    if not rnas:
        raise UserError("every training RNA is also a test RNA")
    if experiment.validation_type:
        validation = _of_type(rnas, experiment.validation_type)
    elif not experiment.validation:
        if len(rnas) < experiment.folds:
            raise UserError(f"{len(rnas)} training RNAs are too few for {experiment.folds} folds")
        order = shuffled(rnas, experiment.seed, "folds")
        return list(rnas), {rna.id: str(rank % experiment.folds) for rank, rna in enumerate(order)}
    training = without(rnas, validation)
    roles = {rna.id: ALWAYS_TRAINING for rna in training}
    if clash := next((rna.id for rna in validation if rna.id in roles), None):
        raise UserError(f"the id {clash!r} names one RNA in training and another in validation")
    return [*training, *validation], roles | {rna.id: ALWAYS_VALIDATION for rna in validation}


def fold_of(rnas: Sequence[Rna], roles: Roles, fold: int) -> tuple[list[Rna], list[Rna]]:
    """One model's training and validation RNAs."""
    held_out = (str(fold), ALWAYS_VALIDATION)
    validation = [rna for rna in rnas if roles[rna.id] in held_out]
    training = without(rnas, validation)
    if not training or not validation:
        raise UserError(f"fold {fold} has {len(training)} training and {len(validation)} validation RNAs")
    return training, validation


def balanced(rnas: Sequence[Rna], bands: Sequence[Band]) -> list[Rna]:
    def copies(length: int) -> int:
        return next((band.copies for band in bands if band.min_length <= length <= band.max_length), 1)

    return [rna for rna in rnas for _ in range(copies(len(rna.sequence)))]
