"""Structures as table rows: `id`, `pairs` (`i-j,i-j`, 1-based), and maybe `sequence`, `type`, `family`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from knotbench.errors import UserError, located
from knotbench.files import parse_rows, read_rows, write_tsv
from knotbench.formats.dotbracket import parse_brackets
from knotbench.structure import Pairs, Rna, as_pairs, check_within, clean_sequence

# Other tools' names for the structure column.
STRUCTURE_COLUMNS = ("pairs", "base_pairs", "structure", "folding")
_INDEX = "[0-9]{1,9}"
_DASHED = re.compile(rf"{_INDEX}-{_INDEX}(,{_INDEX}-{_INDEX})*,?")
_JSON = re.compile(rf"\[(\[{_INDEX},{_INDEX}\],?)*\]")


def format_pairs(pairs: Pairs) -> str:
    return ",".join(f"{i + 1}-{j + 1}" for i, j in pairs)


def parse_pairs(text: str) -> tuple[Pairs, int | None]:
    """Pairs from `1-9,2-8`, `[[1, 9], [2, 8]]` or dot-bracket, and the length if the text tells it."""
    text = text.replace(" ", "")
    if text and not _DASHED.fullmatch(text) and not _JSON.fullmatch(text):
        if re.search("[0-9]", text):
            raise UserError(f"{text[:40]!r} is not a list of pairs such as 1-9,2-8")
        return parse_brackets(text), len(text)
    indices = [int(number) - 1 for number in re.findall(_INDEX, text)]
    if -1 in indices:
        raise UserError("a pair has position 0, but positions count from 1")
    return as_pairs(zip(indices[::2], indices[1::2], strict=True)), None


def parse_row(row: Mapping[str, str], need_structure: bool = True) -> Rna:
    """With no `sequence` column the sequence is empty, or all N if a dot-bracket gives its length."""
    with located(f"record {row['id']!r}"):
        column = next((name for name in STRUCTURE_COLUMNS if name in row), "")
        if need_structure and not column:
            raise UserError(f"no structure column; name one of {', '.join(STRUCTURE_COLUMNS)}")
        pairs, length = parse_pairs(row.get(column, ""))
        sequence = clean_sequence(row["sequence"]) if "sequence" in row else "N" * (length or 0)
        if length and length != len(sequence):
            raise UserError(f"the structure ends at position {length} and the sequence at {len(sequence)}")
        if sequence:
            check_within(pairs, len(sequence))
        return Rna(row["id"], sequence, pairs, row.get("type", ""), row.get("family", ""))


def parse(
    lines: Iterable[str], need_structure: bool, need_sequence: bool, where: Mapping[str, str]
) -> Iterator[tuple[int, Rna]]:
    """The rows whose cells equal those in `where`, with their row numbers."""
    required = ["id", *(name.lower() for name in where), *["sequence"] * need_sequence]
    for number, row in enumerate(parse_rows(lines, required), 2):
        if not row["id"]:
            raise UserError(f"row {number} has no id")
        if all(row[name.lower()] == value for name, value in where.items()):
            yield number, parse_row(row, need_structure)


def read_records(path: Path) -> list[Rna]:
    """The pipeline's own files, which may be empty or list an RNA twice."""
    return [parse_row(row) for row in read_rows(path)]


def write_records(path: Path, rnas: Iterable[Rna]) -> None:
    rows = ((rna.id, rna.type, rna.family, rna.sequence, format_pairs(rna.pairs)) for rna in rnas)
    write_tsv(path, ("id", "type", "family", "sequence", "pairs"), rows)


def read_predictions(path: Path) -> dict[str, Pairs]:
    return {rna.id: rna.pairs for rna in read_records(path)}


def write_predictions(path: Path, predictions: Mapping[str, Pairs]) -> None:
    write_tsv(path, ("id", "pairs"), ((name, format_pairs(pairs)) for name, pairs in predictions.items()))
