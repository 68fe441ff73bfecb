"""Load a data set, label its RNA types, and filter it."""

import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from knotbench.data import cdhit, synthetic
from knotbench.data.settings import Dataset
from knotbench.errors import UserError
from knotbench.formats.reader import stream
from knotbench.formats.rna_types import with_types
from knotbench.structure import Rna, as_pairs, clean_sequence, has_unknown_bases

BPRNA_TYPES = Path(__file__).with_name("bprna_types.tsv.gz")
UNTYPED = "unknown"
MAX_RNAS = 200_000
"""The audit compares every test RNA with every training RNA."""


@dataclass
class Filtered:
    """What is left, with the count of each RNA type after each step."""

    rnas: list[Rna] = field(default_factory=list)
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    cdhit_version: str | None = None

    def keep(self, step: str, rnas: Sequence[Rna]) -> None:
        if not rnas:
            raise UserError(f"no RNA is left after the step '{step}'; check this data set's filters")
        self.rnas = list(rnas)
        self.counts[step] = Counter(rna.type for rna in rnas)


def _read_pdb(archive: Path, part: str) -> Iterator[Rna]:
    """SPOT-RNA's PDB sets: per id, a FASTA file and a list of pairs under two header lines."""
    root = zipfile.Path(archive, "PDB_dataset/")
    for labels in sorted((root / f"{part}_labels").iterdir(), key=lambda entry: entry.name):
        fasta = (root / f"{part}_sequences" / labels.name).read_text()
        sequence = "".join(fasta.splitlines()[1:]).strip().replace("P", "U")  # P is pseudouridine.
        rows = (line.split() for line in labels.read_text().splitlines()[2:] if line.strip())
        yield Rna(labels.name, clean_sequence(sequence), as_pairs((int(i) - 1, int(j) - 1) for i, j in rows))


def load(dataset: Dataset, path: Path | None) -> list[Rna]:
    """Every record with its type. `path` is where the source or the user's files lie."""
    if dataset.synthetic:
        rnas = list(synthetic.generate(dataset.synthetic))
    else:
        assert path is not None
        rnas = (
            list(_read_pdb(path, dataset.pdb_part))
            if dataset.pdb_part
            else list(islice(stream(path), MAX_RNAS + 1))
        )
    if len(rnas) > MAX_RNAS:
        raise UserError(f"over the limit of {MAX_RNAS:,} RNAs")
    if dataset.types == "archiveii":
        prefixes = [rna.id.partition("_")[0] for rna in rnas]
        rnas = [replace(rna, type="5sRNA" if p == "5s" else p) for rna, p in zip(rnas, prefixes, strict=True)]
    elif dataset.types:
        rnas = list(with_types(rnas, BPRNA_TYPES if dataset.types == "bprna" else dataset.types))
    return [rna if rna.type else replace(rna, type=UNTYPED) for rna in rnas]


def apply_filters(dataset: Dataset, rnas: Sequence[Rna], ids: set[str] | None = None) -> Filtered:
    """The filters that are set, in the paper's order."""
    result = Filtered()
    result.keep("read", rnas)
    if ids is not None:
        result.keep("listed ids", [rna for rna in result.rnas if rna.id in ids])
    if dataset.keep_types is not None:
        if absent := set(dataset.keep_types) - set(result.counts["read"]):
            raise UserError(
                f"keep_types names {sorted(absent)}, but the types are {sorted(result.counts['read'])}"
            )
        result.keep("chosen types", [rna for rna in result.rnas if rna.type in dataset.keep_types])
    if dataset.deduplicate:
        representatives, result.cdhit_version = cdhit.deduplicate(result.rnas, dataset.deduplicate)
        result.keep("deduplicated", representatives)
    if dataset.drop_unknown_bases:
        result.keep("known bases", [rna for rna in result.rnas if not has_unknown_bases(rna.sequence)])
    if dataset.min_length or dataset.max_length:
        low, high = dataset.min_length or 1, dataset.max_length or float("inf")
        result.keep("length", [rna for rna in result.rnas if low <= len(rna.sequence) <= high])
    return result
