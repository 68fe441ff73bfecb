"""Synthetic stand-ins for the three sources, in their own formats, so that a run needs no data."""

import io
import tarfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from knotbench.alignments.alignment import Alignment
from knotbench.alignments.ecoli import ECOLI
from knotbench.alignments.formats import format_stockholm, to_wuss
from knotbench.alignments.rfam import SSU_AND_LSU
from knotbench.alignments.settings import SYNTHETIC_FAMILIES
from knotbench.data.settings import Synthetic
from knotbench.data.synthetic import generate
from knotbench.files import atomic, write_text
from knotbench.structure import Pairs, Rna, as_pairs

SMALL_FAMILIES = 60
DOMAINS = 4
MEMBERS = 40


def aligned(domains: Sequence[Sequence[Rna]]) -> tuple[Alignment, Pairs]:
    """Synthetic families side by side. Their paired bases line up, and gaps pad the loops."""
    rows, pairs = [""] * len(domains[0]), []
    for members in domains:
        anchors = [sorted(base for pair in rna.pairs for base in pair) for rna in members]
        pieces = [
            [rna.sequence[start:end] for start, end in pairwise([*own, None])]
            for rna, own in zip(members, anchors, strict=True)
        ]
        column = {}
        for base, stretch in zip(anchors[0], zip(*pieces, strict=True), strict=True):
            column[base], width = len(rows[0]), max(map(len, stretch))
            rows = [row + piece.ljust(width, "-") for row, piece in zip(rows, stretch, strict=True)]
        pairs += [(column[i], column[j]) for i, j in members[0].pairs]
    return Alignment(tuple(f"seq{k + 1}" for k in range(len(rows))), tuple(rows)), as_pairs(pairs)


def families(count: int, members: int, seed: int) -> list[list[Rna]]:
    by_family = defaultdict(list)
    for rna in generate(Synthetic(seed=seed, families=count, members=members)):
        by_family[rna.type].append(rna)
    return list(by_family.values())


def _pack(path: Path, texts: Mapping[str, str]) -> None:
    with atomic(path) as scratch, tarfile.open(scratch, "w") as tar:
        for name, text in texts.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode("ascii")))


def _seed(accession: str, domains: Sequence[Sequence[Rna]], **tags: str) -> str:
    about = {"AC": accession, "SS": "Published; in truth synthetic", "TP": "Synthetic;", **tags}
    return format_stockholm(*aligned(domains), about)


def write_sources(seed: int, rfam: Path, crw: Path, greengenes: Path) -> None:
    small = families(SMALL_FAMILIES, 14, seed)
    seeds = {members[0].type: _seed(members[0].type, [members]) for members in small}
    for number, name in enumerate(SYNTHETIC_FAMILIES, 1):
        seeds[name] = _seed(name, families(DOMAINS, MEMBERS // 2, seed + number), CL=SSU_AND_LSU[0])
    _pack(rfam, seeds)

    alignment, pairs = aligned(families(DOMAINS, MEMBERS + 1, seed + len(SYNTHETIC_FAMILIES) + 1))
    own, *others = alignment.rows
    structure = to_wuss(pairs, alignment.width)
    _pack(
        crw,
        {"crw.stk": f"# STOCKHOLM 1.0\n{ECOLI} {own}\n#=GR {ECOLI} SS {structure}\nother {others[0]}\n//"},
    )
    write_text(greengenes, "".join(f">{number}\n--{row}--\n" for number, row in enumerate(others)))
