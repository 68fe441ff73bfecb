"""What the rules of rules/templates.smk run."""

import shutil
import time
from pathlib import Path

from knotbench.data.settings import Source
from knotbench.data.splits import ALWAYS_VALIDATION
from knotbench.data.steps import read_roles
from knotbench.errors import UserError
from knotbench.files import atomic, write_json
from knotbench.formats.reader import SEQUENCES, read
from knotbench.formats.tabular import read_records
from knotbench.graftfold.energy.turner import turner_probabilities
from knotbench.graftfold.grafts import LONGEST_RNA, save_grafts
from knotbench.graftfold.library import Library
from knotbench.graftfold.paths import RELEASED_SOURCE
from knotbench.graftfold.search import find_grafts, training_grafts
from knotbench.pipeline.shards import shard_of
from knotbench.progress import with_progress
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training.job import WEIGHTS


def experiment_library(records: Path, roles: Path) -> Library:
    """A separate validation set or family is no part of the training set, and so gives no templates."""
    role = read_roles(roles)
    return Library.of(rna for rna in read_records(records) if role[rna.id] != ALWAYS_VALIDATION)


def _searchable(rnas: list[Rna], shard: str) -> list[Rna]:
    """One RNA per sequence. Training and prediction report those that are too long."""
    distinct = {rna.sequence: rna for rna in rnas if len(rna.sequence) <= LONGEST_RNA}
    return shard_of(list(distinct.values()), shard)


def graft_training_set(records: Path, roles: Path, shard: str, near: Path, far: Path) -> None:
    library, nearby, distant = experiment_library(records, roles), {}, {}
    for rna in with_progress(_searchable(read_records(records), shard), "templates for training"):
        sequence, turner = rna.sequence, turner_probabilities(rna.sequence)
        if sequence in library.index_of:
            nearby[sequence], distant[sequence] = training_grafts(library, rna, turner)
        else:
            nearby[sequence] = find_grafts(library, sequence, turner)
    save_grafts(near, nearby)
    save_grafts(far, distant)


def graft_test_set(records: Path, roles: Path, fasta: Path, shard: str, output: Path) -> None:
    library, grafts = experiment_library(records, roles), {}
    find_grafts(library, "ACGU", Sparse.certain(()))  # Loads the kernels, which is no RNA's cost.
    for rna in with_progress(_searchable(read(fasta, SEQUENCES), shard), "templates for testing"):
        turner = turner_probabilities(rna.sequence)  # Untimed: the predictor computes these too.
        start = time.process_time()
        found = find_grafts(library, rna.sequence, turner)
        grafts[rna.sequence] = found._replace(seconds=time.process_time() - start)
    save_grafts(output, grafts)


def release(model: Path, source: Source | None, output: Path) -> None:
    """Lay a trained model out as the package ships it."""
    if source is None:
        raise UserError("a released model must be trained on a data set with a checksummed `source`")
    with atomic(output / WEIGHTS) as scratch:
        shutil.copyfile(model / WEIGHTS, scratch)
    write_json(output / RELEASED_SOURCE, source.model_dump())
