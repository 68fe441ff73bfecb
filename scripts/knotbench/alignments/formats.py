"""Alignment files: Stockholm, aligned FASTA and Clustal in, Stockholm out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from knotbench.alignments.alignment import GAP_MARKS, Alignment
from knotbench.errors import UserError
from knotbench.files import reading
from knotbench.formats.dotbracket import CLOSING, OPENING, parse_brackets, to_brackets
from knotbench.structure import MAX_LENGTH, Pairs

MAX_SEQUENCES = 10_000
MAX_CELLS = 100_000_000
CONSENSUS = "SS_cons"

_NOT_ALIGNED_RNA = re.compile(f"[^{GAP_MARKS}ACGUTRYSWKMBDHVNXacgutryswkmbdhvnx?]")
_CLUSTAL_HEADER = re.compile(r"CLUSTAL|.*multiple sequence alignment", re.IGNORECASE)
_UNPAIRED = re.compile(f"[^{re.escape(OPENING + CLOSING)}]")
_WUSS_OPENING, _WUSS_CLOSING = "<" + ascii_uppercase, ">" + ascii_lowercase
_TO_WUSS = dict(zip(OPENING, _WUSS_OPENING, strict=False)) | dict(zip(CLOSING, _WUSS_CLOSING, strict=False))

Lines = Iterable[tuple[int, str]]
Pieces = Iterator[tuple[tuple[str, int], str]]
"""Stretches of rows. The number beside a name tells FASTA records of one name apart."""


def parse_wuss(text: str) -> Pairs:
    """Brackets of all four kinds are nested pairs, letters are pseudoknots, and the rest is unpaired."""
    return parse_brackets(_UNPAIRED.sub(".", text))


def to_wuss(pairs: Pairs, width: int) -> str:
    brackets = to_brackets(pairs, width)
    if OPENING[len(_WUSS_OPENING)] in brackets:
        raise UserError(f"the structure has more than Stockholm's {len(ascii_uppercase)} pseudoknot levels")
    return brackets.translate(str.maketrans(_TO_WUSS))


def _fasta(lines: Lines) -> Pieces:
    record = "", 0
    for number, text in lines:
        if text[0] == ">":
            record = text[1:].strip() or f"line{number}", number
            yield record, ""
        elif text[0] not in "#;":
            yield record, "".join(text.split())


def _named_piece(number: int, text: str) -> tuple[tuple[str, int], str]:
    name, *words = text.split()
    if words and words[-1].isdigit():  # Clustal may count the bases so far.
        words.pop()
    if not words:
        raise UserError(f"line {number}: expected a name and then its row, found {text[:40]!r}")
    return (name, 0), "".join(words)


def _clustal(lines: Lines) -> Pieces:
    return (_named_piece(number, text) for number, text in lines if text.strip("*:. \t") and text[0] != "#")


def _stockholm(lines: Lines, annotations: dict[str, list[str]]) -> Pieces:
    for number, text in lines:
        if text == "//":
            break
        if text[0] != "#":
            yield _named_piece(number, text)
        elif text.startswith(("#=GF", "#=GC", "#=GR")):
            _, *fields = text.split(maxsplit=3 if text.startswith("#=GR") else 2)
            if len(fields) > 1:
                annotations[" ".join(fields[:-1])].append(fields[-1] + " " * text.startswith("#=GF"))
    else:
        raise UserError("the Stockholm alignment does not end in a line `//`; is the file cut short?")
    for number, text in lines:
        if text[0] != "#":
            raise UserError(f"line {number}: a second alignment follows `//`; give each its own file")


def _gather(pieces: Pieces) -> dict[tuple[str, int], list[str]]:
    rows: dict[tuple[str, int], list[str]] = defaultdict(list)
    cells = 0
    for key, piece in pieces:
        rows[key].append(piece)
        cells += len(piece)
        if len(rows) > MAX_SEQUENCES or cells > MAX_CELLS:
            raise UserError(f"over the limit of {MAX_SEQUENCES:,} sequences or {MAX_CELLS:,} characters")
    return rows


def _check(alignment: Alignment, lines_per_row: list[int] | None) -> None:
    """`lines_per_row` is for the formats that repeat a name in every block."""
    names, rows = alignment.names, alignment.rows
    for name, row in zip(names, rows, strict=True):
        if bad := _NOT_ALIGNED_RNA.search(row):
            hint = "; is this a protein?" if bad[0].isalpha() else ""
            raise UserError(
                f"sequence {name!r}: {bad[0]!r} in column {bad.start() + 1} is not a base or a gap{hint}"
            )
    widths = [len(row) for row in rows]
    usual = widths.index(Counter(widths).most_common(1)[0][0]) if rows else 0
    for k, width in enumerate(widths):
        if width != widths[usual]:
            hint = "align the sequences first"
            if lines_per_row and lines_per_row[k] != lines_per_row[usual]:
                hint = f"its name is on {lines_per_row[k]} lines, not {lines_per_row[usual]}"
            raise UserError(
                f"ragged rows: sequence {names[k]!r} has length {width}, "
                f"but {names[usual]!r} has length {widths[usual]}; {hint}"
            )
    filled = [name for name, row in zip(names, rows, strict=True) if row.strip(GAP_MARKS)]
    if len(filled) < 2:
        found = (
            f"only one sequence, {filled[0]!r} (`knotbench predict` folds a single one)" if filled else "none"
        )
        raise UserError(f"an alignment needs at least two sequences, and this has {found}")
    if alignment.width > MAX_LENGTH:
        raise UserError(f"{alignment.width:,} columns are over the limit of {MAX_LENGTH:,}")


def parse_alignment(text: Iterable[str]) -> Alignment:
    """The first line that is not a comment tells the format."""
    lines = ((number, stripped) for number, line in enumerate(text, 1) if (stripped := line.strip()))
    is_stockholm = re.compile(r"#\s*STOCKHOLM", re.IGNORECASE).match
    first = next((line for line in lines if line[1][0] not in "#;" or is_stockholm(line[1])), None)
    if first is None:
        raise UserError("the file holds no alignment")
    annotations: dict[str, list[str]] = defaultdict(list)
    is_fasta = first[1][0] == ">"
    if is_fasta:
        pieces = _fasta(chain([first], lines))
    elif is_stockholm(first[1]):
        pieces = _stockholm(lines, annotations)
    elif _CLUSTAL_HEADER.match(first[1]):
        pieces = _clustal(lines)
    else:
        raise UserError(
            f"line {first[0]}: {first[1][:40]!r} does not start Stockholm (`# STOCKHOLM 1.0`), "
            "aligned FASTA (`>name`) or Clustal (`CLUSTAL`)"
        )
    rows = _gather(pieces)
    alignment = Alignment(
        tuple(name for name, _ in rows),
        tuple("".join(parts) for parts in rows.values()),
        {key: "".join(parts).strip() for key, parts in annotations.items()},
    )
    _check(alignment, None if is_fasta else [len(parts) for parts in rows.values()])
    return alignment


def read_alignment(path: Path) -> Alignment:
    with reading(path) as handle:
        return parse_alignment(handle)


def stockholm_names(names: Iterable[str]) -> list[str]:
    """Each name as one word that Stockholm cannot take for markup."""
    words = [re.sub(r"\s+|^#|^//", "_", name) for name in names]
    ((commonest, count),) = Counter(words).most_common(1)
    if count > 1:
        raise UserError(f"{count} sequences are named {commonest!r}, and Stockholm needs distinct names")
    return words


def format_stockholm(alignment: Alignment, pairs: Pairs, about: dict[str, str]) -> str:
    """One block, with `about` as its #=GF lines."""
    labels = [*stockholm_names(alignment.names), f"#=GC {CONSENSUS}"]
    rows, margin = [*alignment.rows, to_wuss(pairs, alignment.width)], max(map(len, labels))
    lines = ["# STOCKHOLM 1.0", *(f"#=GF {tag} {text}" for tag, text in about.items()), ""]
    lines += [f"{label:{margin}} {row}" for label, row in zip(labels, rows, strict=True)]
    return "\n".join([*lines, "//", ""])
