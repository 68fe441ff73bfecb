"""Read RNAs from a file, a folder or an archive, in any supported format."""

import gzip
import io
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import IO

from knotbench.errors import UserError, located
from knotbench.files import STDIN, files_under, reading, text_errors
from knotbench.formats import columns, dotbracket, tabular
from knotbench.formats.names import FORMAT_OF_SUFFIX, hashed_stem, split_name
from knotbench.structure import Rna

TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_FIRST_LINES = {
    "bpseq": re.compile(r"1\s+\S\s+\d+\s*$"),
    "ct": re.compile(r"\d+(\s|$)"),
    "tsv": re.compile(r'(?!>)(.*[\t,;])?"?id"?[\t,;]', re.IGNORECASE),
}


@dataclass(frozen=True)
class Needs:
    """What each record must have, and for tables which rows to take."""

    structure: bool = True
    sequence: bool = True
    where: Mapping[str, str] = field(default_factory=dict)


STRUCTURES = Needs()
SEQUENCES = Needs(structure=False)
PREDICTIONS = Needs(sequence=False)


def parse(lines: Iterable[str], form: str | None, stem: str, needs: Needs) -> Iterator[tuple[int, Rna]]:
    """Records and their line numbers. With no `form`, the first line tells the format."""
    lines = iter(lines)
    if form is None:
        head = list(islice(lines, 100))
        first = next((text for line in head if (text := line.strip()) and text[0] not in "#;"), "")
        form = next((name for name, pattern in _FIRST_LINES.items() if pattern.match(first)), "dbn")
        lines = chain(head, lines)
    if form == "ct":
        return columns.parse_ct(lines, stem)
    if form == "bpseq":
        return columns.parse_bpseq(lines, stem)
    if form == "tsv":
        return tabular.parse(lines, needs.structure, needs.sequence, needs.where)
    return dotbracket.parse(lines, stem, needs.structure)


def _parse_file(lines: Iterable[str], name: str, needs: Needs, member: bool) -> Iterator[tuple[int, Rna]]:
    stem, form = split_name(name)
    records = parse(lines, form, stem, needs)
    head = list(islice(records, 2))
    if not head:
        raise UserError("no records" + (f" with {dict(needs.where)}" if needs.where else ""))
    if member and form == "ct" and len(head) == 1:
        # In collections such as ArchiveII, CT titles repeat or are wrong, and the file name is the id.
        line, rna = head[0]
        head = [(line, rna if hashed_stem(rna.id) == stem else replace(rna, id=stem))]
    return chain(head, records)


def _wanted(names: Iterable[str], needs: Needs) -> list[str]:
    """The members to read. Tables and FASTA files beside structure files are taken as side files."""
    visible = [name for name in names if not re.search(r"(^|/)(\.[^/]|__MACOSX)", name)]
    for forms in ({"dbn", "ct", "bpseq"} | (set() if needs.structure else {"fasta"}), {"fasta", "tsv"}):
        if found := sorted(name for name in visible if split_name(name)[1] in forms):
            return found
    raise UserError(f"holds no file that ends in {', '.join(FORMAT_OF_SUFFIX)}")


def _archive_members(path: Path, needs: Needs) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            yield from ((name, archive.open(name)) for name in _wanted(archive.namelist(), needs))
        return
    with tarfile.open(path) as tar:
        wanted = set(_wanted(tar.getnames(), needs))
        for member in tar:  # In stored order: seeking back would unpack the archive again.
            if member.name in wanted and member.isfile() and (handle := tar.extractfile(member)):
                yield member.name, handle


def _archive_records(path: Path, needs: Needs) -> Iterator[tuple[str, int, Rna]]:
    try:
        for name, member in _archive_members(path, needs):
            content = gzip.GzipFile(fileobj=member) if name.lower().endswith(".gz") else member
            with located(name), text_errors(), io.TextIOWrapper(content, encoding="utf-8-sig") as text:
                yield from ((f"{name} ", *record) for record in _parse_file(text, name, needs, True))
    except (tarfile.TarError, OSError, RuntimeError, ValueError) as error:
        raise UserError(f"cannot unpack it: {' '.join(str(error).split())}") from None


def _placed_records(path: Path, needs: Needs) -> Iterator[tuple[str, int, Rna]]:
    if path.is_dir():
        with located(path):
            names = _wanted((str(file.relative_to(path)) for file in files_under(path)), needs)
        for name in names:
            with reading(path / name) as handle:
                yield from ((f"{name} ", *record) for record in _parse_file(handle, name, needs, True))
    elif path.name.lower().endswith((".zip", *TAR_SUFFIXES)):
        with located(path), text_errors():
            yield from _archive_records(path, needs)
    else:
        with reading(path) as handle:
            name = "stdin" if path == STDIN else path.name
            yield from (("", *record) for record in _parse_file(handle, name, needs, False))


def stream(path: str | PathLike[str], needs: Needs = STRUCTURES) -> Iterator[Rna]:
    """Records one at a time. Ids must be distinct."""
    seen: dict[str, str] = {}
    for member, line, rna in _placed_records(Path(path), needs):
        place = f"{member}line {line}"
        if rna.id in seen:
            raise UserError(f"{path}: two records have the id {rna.id!r}: {seen[rna.id]} and {place}")
        seen[rna.id] = place
        yield rna


def read(path: str | PathLike[str], needs: Needs = STRUCTURES) -> list[Rna]:
    return list(stream(path, needs))
