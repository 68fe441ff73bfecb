"""FASTA, and dot-bracket records: FASTA with a structure after each sequence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase

from knotbench.errors import UserError, located
from knotbench.knots import levels
from knotbench.structure import MAX_LENGTH, Pairs, Rna, clean_sequence, partners

OPENING = "([{<" + ascii_uppercase
CLOSING = ")]}>" + ascii_lowercase
_OPENER_OF = dict(zip(CLOSING, OPENING, strict=True))
# A line of dots, or one with a bracket. Dots among letters are alignment gaps in a sequence.
_STRUCTURE = re.compile(r"[^\s(\[{<]*[(\[{<]|\.+(\s|$)|[.)\]}]*[)\]}]")
_ONLY_BRACKETS = re.compile(r">[.()\[\]{}<>A-Za-z]*[.()\[\]{}<>][.()\[\]{}<>A-Za-z]*(\s|$)|>$")
_ENERGY = re.compile(r"(\s*[(\[{]\s*|\s+)[-+]?\d.*")


def parse_brackets(text: str) -> Pairs:
    stacks: dict[str, list[int]] = {}
    pairs = []
    for position, symbol in enumerate(text):
        if symbol == ".":
            continue
        if symbol in _OPENER_OF:
            if not (stack := stacks.get(_OPENER_OF[symbol])):
                raise UserError(f"{symbol!r} at position {position + 1} closes nothing")
            pairs.append((stack.pop(), position))
        elif symbol in OPENING:
            stacks.setdefault(symbol, []).append(position)
        else:
            raise UserError(f"{symbol!r} at position {position + 1} is not a dot or a bracket")
    for symbol, stack in stacks.items():
        if stack:
            raise UserError(f"{symbol!r} at position {stack[-1] + 1} is never closed")
    return tuple(sorted(pairs))


def to_brackets(pairs: Pairs, length: int) -> str:
    partners(pairs, length)
    layers = levels(pairs)
    if len(layers) > len(OPENING):
        raise UserError(f"{len(layers)} pseudoknot levels do not fit dot-bracket's {len(OPENING)}; use CT")
    symbols = ["."] * length
    for layer, opening, closing in zip(layers, OPENING, CLOSING, strict=False):
        for i, j in layer:
            symbols[i], symbols[j] = opening, closing
    return "".join(symbols)


@dataclass
class _Record:
    id: str
    line: int
    has_header: bool = True
    sequence: str = ""
    structure: list[str] = field(default_factory=list)

    def wants_structure(self) -> bool:
        return sum(map(len, self.structure)) < len(self.sequence)

    def add(self, text: str, number: int) -> None:
        if _STRUCTURE.match(text) or (self.structure and self.wants_structure()):
            if self.wants_structure():  # Later lines are alternative structures.
                self.structure.append("".join(_ENERGY.sub("", text).split()))
        elif not self.structure:
            if self.sequence and not self.has_header:
                raise UserError(f"line {number}: one wrapped sequence, or several? Give each a '>' line")
            if len(self.sequence) <= MAX_LENGTH:
                self.sequence += "".join(text.split())
        elif text.isalpha():
            raise UserError(f"line {number}: a second sequence in record {self.id!r}; give it a '>' line")

    def finish(self, need_structure: bool) -> tuple[int, Rna]:
        with located(f"record {self.id!r} (line {self.line})"):
            sequence = clean_sequence(self.sequence)
            structure = "".join(self.structure)
            if need_structure and not structure:
                raise UserError("no dot-bracket line follows the sequence")
            if structure and len(structure) != len(sequence):
                raise UserError(
                    f"the structure ends at position {len(structure)} and the sequence at {len(sequence)}"
                )
            return self.line, Rna(self.id, sequence, parse_brackets(structure))


def parse(lines: Iterable[str], default_id: str, need_structure: bool) -> Iterator[tuple[int, Rna]]:
    """Records with their line numbers. The id is the whole header; a record with none gets `default_id`."""
    record = None
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if not text or text[0] in "#;":
            continue
        if text[0] == ">":
            if record and record.wants_structure():
                if text == ">structure" and need_structure:  # CONTRAfold and EternaFold print this.
                    continue
                if record.structure and _ONLY_BRACKETS.match(text):
                    record.add(text, number)
                    continue
            if record:
                yield record.finish(need_structure)
            record = _Record(text[1:].strip(), number)
            if not record.id:
                raise UserError(f"line {number}: the record has no id after '>'")
        else:
            record = record or _Record(default_id, number, has_header=False)
            record.add(text, number)
    if record:
        yield record.finish(need_structure)


def format_record(rna: Rna) -> str:
    return f">{rna.id}\n{rna.sequence}\n{to_brackets(rna.pairs, len(rna.sequence))}\n"


def format_fasta(rnas: Iterable[Rna]) -> str:
    return "".join(f">{rna.id}\n{rna.sequence}\n" for rna in rnas)
