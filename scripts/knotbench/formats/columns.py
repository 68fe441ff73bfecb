"""CT and BPSEQ: one line per base, with its partner's number."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from knotbench.errors import UserError, located
from knotbench.structure import MAX_LENGTH, Rna, clean_sequence, partners

_NUMBER = re.compile(r"[0-9]{1,9}")
_CT_ROW = re.compile(r"\d+ \S( \d+){3,4}")
_ENERGY = re.compile(r"^(ENERGY|dG)\s*=\s*\S+\s*(\[initially[^\]]*\]\s*)?", re.IGNORECASE)
_BPSEQ_NAME = re.compile(r"#\s*Name:\s*(.+)")


@dataclass
class _Block:
    title: str
    line: int
    bases: list[str] = field(default_factory=list)
    partners: list[int] = field(default_factory=list)

    def add(self, cells: list[str], partner_column: int, number: int) -> None:
        expected = len(self.bases) + 1
        if (
            len(cells) <= partner_column
            or cells[0] != str(expected)
            or len(cells[1]) != 1
            or not _NUMBER.fullmatch(cells[partner_column])
        ):
            found = " ".join(cells)[:60]
            raise UserError(
                f"record {self.title!r}, line {number}: expected base {expected}, found {found!r}"
            )
        if expected > MAX_LENGTH:
            raise UserError(f"record {self.title!r} is over the limit of {MAX_LENGTH:,} nt")
        self.bases.append(cells[1])
        self.partners.append(int(cells[partner_column]))

    def finish(self) -> tuple[int, Rna]:
        with located(f"record {self.title!r} (line {self.line})"):
            sequence = clean_sequence("".join(self.bases))
            for base, partner in enumerate(self.partners, 1):
                if partner > len(sequence) or partner == base:
                    raise UserError(f"base {base} cannot pair with {partner} in {len(sequence)} nt")
                if partner and (back := self.partners[partner - 1]) != base:
                    raise UserError(f"base {base} names partner {partner}, but base {partner} names {back}")
        pairs = tuple((i, j - 1) for i, j in enumerate(self.partners) if j - 1 > i)
        return self.line, Rna(self.title, sequence, pairs)


def _ct_blocks(lines: Iterable[str], default_id: str) -> Iterator[tuple[int, Rna]]:
    block, length = None, 0
    for number, line in enumerate(lines, 1):
        cells = line.split()
        if not cells or cells[0].startswith("#"):
            continue
        if block is None:
            if length and cells[0] == str(length + 1) and _CT_ROW.fullmatch(" ".join(cells)):
                raise UserError(f"line {number}: base {cells[0]} is past the header's length of {length}")
            if not _NUMBER.fullmatch(cells[0]) or not (length := int(cells[0])):
                raise UserError(f"line {number}: a CT header starts with the length, not {cells[0][:20]!r}")
            title = _ENERGY.sub("", line.strip().removeprefix(cells[0]).strip())
            block = _Block(title or default_id, number)
            continue
        block.add(cells, 4, number)
        if len(block.bases) == length:
            yield block.finish()
            block = None
    if block:
        raise UserError(
            f"record {block.title!r} ends at base {len(block.bases)}, and its header says {length}"
        )


def parse_ct(lines: Iterable[str], default_id: str) -> Iterator[tuple[int, Rna]]:
    """One record per RNA: further structures of the same title and sequence are alternatives, and skipped."""
    previous = None
    for number, rna in _ct_blocks(lines, default_id):
        if (rna.id, rna.sequence) != previous:
            yield number, rna
        previous = rna.id, rna.sequence


def parse_bpseq(lines: Iterable[str], default_id: str) -> Iterator[tuple[int, Rna]]:
    """Text before a record's first base is a header, in which `#Name:` gives the id."""
    block, title = None, default_id
    for number, line in enumerate(lines, 1):
        cells = line.split()
        if named := _BPSEQ_NAME.match(line.strip()):
            title = named[1]
        if not cells or cells[0].startswith("#") or (block is None and not cells[0].isdigit()):
            continue
        if block is None or cells[0] == "1":
            if block:
                yield block.finish()
            block, title = _Block(title, number), default_id
        block.add(cells, 2, number)
        if len(cells) > 3:
            raise UserError(f"line {number}: BPSEQ has three columns, not {len(cells)}; is this a CT file?")
    if block:
        yield block.finish()


def _numbered(rna: Rna) -> Iterator[tuple[int, str, int]]:
    for index, partner in enumerate(partners(rna.pairs, len(rna.sequence))):
        yield index + 1, rna.sequence[index], partner + 1


def format_ct(rna: Rna) -> str:
    length = len(rna.sequence)
    rows = (f"{k} {base} {k - 1} {(k + 1) % (length + 1)} {other} {k}\n" for k, base, other in _numbered(rna))
    return f"{length} {rna.id}\n" + "".join(rows)


def format_bpseq(rna: Rna) -> str:
    return f"#Name: {rna.id}\n" + "".join(f"{k} {base} {other}\n" for k, base, other in _numbered(rna))
