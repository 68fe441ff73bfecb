"""A CSV or TSV that gives each id a `type`, and perhaps a `family`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from knotbench.errors import UserError
from knotbench.files import read_rows
from knotbench.structure import Rna

TYPE_COLUMNS = ("type", "rna_type", "rna type")


def with_types(rnas: Iterable[Rna], table: Path) -> Iterator[Rna]:
    labels: dict[str, tuple[str, str]] = {}
    for row in read_rows(table, ["id"]):
        column = next((name for name in TYPE_COLUMNS if name in row), None)
        if column is None:
            raise UserError(f"{table}: the header must name the column 'type', but it has {list(row)}")
        label = row[column], row.get("family", "")
        if labels.setdefault(row["id"], label) != label:
            raise UserError(f"{table}: {row['id']!r} is listed twice, with different labels")
    for rna in rnas:
        if rna.id not in labels:
            raise UserError(f"{table}: no row has the id {rna.id!r}")
        yield replace(rna, type=labels[rna.id][0], family=labels[rna.id][1])
