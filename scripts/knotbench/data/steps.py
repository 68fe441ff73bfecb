"""What the data rules run."""

import os
from pathlib import Path

from knotbench.data import cdhit, datasets, sources, splits
from knotbench.data.settings import Dataset, Source, TestSet, Training
from knotbench.errors import located
from knotbench.files import read_rows, sha256, write_json, write_text, write_tsv
from knotbench.formats.dotbracket import format_fasta
from knotbench.formats.tabular import read_records, write_records
from knotbench.installation import MIRROR_VARIABLE
from knotbench.structure import Rna


def mirror() -> Path | None:
    return Path(os.environ[MIRROR_VARIABLE]) if os.environ.get(MIRROR_VARIABLE) else None


def read_roles(path: Path) -> splits.Roles:
    return {row["id"]: row["role"] for row in read_rows(path)}


def _read_all(paths: list[Path]) -> list[Rna]:
    return [rna for path in paths for rna in read_records(path)]


def fetch(source: Source, output: Path) -> None:
    sources.fetch(source, output, mirror())


def dataset(
    name: str,
    settings: Dataset,
    source: Path | None,
    ids: Path | None,
    records: Path,
    fasta: Path,
    summary: Path,
) -> None:
    with located(f"data set {name}"):
        listed = {row["id"] for row in read_rows(ids, ["id"])} if ids else None
        result = datasets.apply_filters(settings, datasets.load(settings, source or settings.path), listed)
    write_records(records, result.rnas)
    write_text(fasta, format_fasta(result.rnas))
    write_json(summary, {"sha256": sha256(records), "cd-hit": result.cdhit_version, "counts": result.counts})


def test_set(name: str, settings: TestSet, seed: int, records: Path, reference: Path, fasta: Path) -> None:
    with located(f"test set {name}"):
        rnas = splits.select_test(read_records(records), settings, seed)
    write_records(reference, rnas)
    write_text(fasta, format_fasta(rnas))


def training_set(
    name: str,
    settings: Training,
    records: list[Path],
    tests: list[Path],
    output: Path,
    roles: Path,
) -> None:
    """`records` are the training data set and, if there is one, the validation data set."""
    test = _read_all(tests)
    with located(f"experiment {name}"):
        rnas, assigned = splits.assign_roles(
            settings,
            splits.without(_read_all(records[:1]), test),
            splits.without(_read_all(records[1:]), test),
        )
    write_records(output, rnas)
    write_tsv(roles, ("id", "role"), assigned.items())


def dissimilar_set(identity: float, training: Path, test: Path, output: Path) -> None:
    write_records(output, cdhit.dissimilar(read_records(training), read_records(test), identity))
