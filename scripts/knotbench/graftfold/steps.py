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
from knotbench.graftfold.grafts import save_grafts
from knotbench.graftfold.library import Library
from knotbench.graftfold.paths import RELEASED_SOURCE
from knotbench.graftfold.search import find_grafts, training_grafts
from knotbench.pipeline.features import load_features
from knotbench.pipeline.shards import shard_of
from knotbench.progress import with_progress
from knotbench.sparse import Sparse
from knotbench.structure import Rna
from knotbench.training.job import WEIGHTS


def _library(rnas: list[Rna], roles: Path) -> Library:
    """A separate validation set or family is no part of the training set, and so gives no templates."""
    role = read_roles(roles)
    return Library.of(rna for rna in rnas if role[rna.id] != ALWAYS_VALIDATION)


def graft_training_set(
    records: Path, roles: Path, probabilities: list[Path], shard: str, near: Path, far: Path
) -> None:
    rnas, features = read_records(records), load_features(probabilities)[0]
    library = _library(rnas, roles)
    # An RNA that is too long has no probabilities; training reports it.
    distinct = {rna.sequence: rna for rna in rnas if rna.sequence in features}
    nearby, distant = {}, {}
    for rna in with_progress(shard_of(list(distinct.values()), shard), "templates for training"):
        sequence = rna.sequence
        if sequence in library.index_of:
            nearby[sequence], distant[sequence] = training_grafts(library, rna, features[sequence])
        else:
            nearby[sequence] = find_grafts(library, sequence, features[sequence])
    save_grafts(near, nearby)
    save_grafts(far, distant)


def graft_test_set(
    records: Path, roles: Path, fasta: Path, probabilities: list[Path], shard: str, output: Path
) -> None:
    library, features = _library(read_records(records), roles), load_features(probabilities)[0]
    find_grafts(library, "ACGU", Sparse.certain(()))  # Loads the kernels, which is no RNA's cost.
    grafts = {}
    for rna in with_progress(shard_of(read(fasta, SEQUENCES), shard), "templates for testing"):
        if rna.sequence in features:
            start = time.process_time()
            found = find_grafts(library, rna.sequence, features[rna.sequence])
            grafts[rna.sequence] = found._replace(seconds=time.process_time() - start)
    save_grafts(output, grafts)


def release(model: Path, source: Source | None, output: Path) -> None:
    """Lay a trained model out as the package ships it."""
    if source is None:
        raise UserError("a released model must be trained on a data set with a checksummed `source`")
    with atomic(output / WEIGHTS) as scratch:
        shutil.copyfile(model / WEIGHTS, scratch)
    write_json(output / RELEASED_SOURCE, source.model_dump())
