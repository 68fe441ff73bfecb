"""Rfam's seed alignments, and their split by clan."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from knotbench.alignments.alignment import Alignment, Codes, consensus_sequence
from knotbench.alignments.formats import CONSENSUS, parse_alignment, parse_wuss
from knotbench.alignments.settings import RIBOSOMAL, ROLES, TEST, TRAINING, VALIDATION
from knotbench.data.repack import contents
from knotbench.errors import located
from knotbench.files import load_arrays, save_arrays
from knotbench.structure import Pairs, Rna

LAYOUT = "alignments/1"
MIN_SEQUENCES = 10
PUBLISHED = ("Published", "Pseudobase")
SSU_AND_LSU = ("CL00111", "CL00112")
ALWAYS_TESTED = ("CL00002", "CL00113")
"""RNase P and 5S rRNA: the classic cases of comparative analysis."""


class Seed(NamedTuple):
    """`reference` has the consensus sequence and structure, and its `family` is the clan."""

    reference: Rna
    codes: Codes
    is_rrna: bool


def archived_alignments(archive: Path, holding: Iterable[str] = ("",)) -> Iterator[Alignment]:
    """The Stockholm files in an archive, less those that hold none of these words."""
    with located(archive):
        for name, content in contents(archive):
            text = content.decode("utf-8")
            if text.startswith("# STOCKHOLM") and any(word in text for word in holding):
                with located(name):
                    yield parse_alignment(text.splitlines())


def consensus_record(name: str, codes: Codes, pairs: Pairs, kind: str = "", clan: str = "") -> Rna:
    """An alignment as the scorer sees it: one base per column."""
    return Rna(name, consensus_sequence(codes).replace("-", "N"), pairs, kind, clan)


def published_seeds(archive: Path) -> Iterator[Seed]:
    """The families whose structure has pairs and is not itself a prediction. One with no clan is its own."""
    for alignment in archived_alignments(archive, PUBLISHED):
        tags = alignment.annotations
        if tags["SS"].startswith(PUBLISHED) and (pairs := parse_wuss(tags[CONSENSUS])):
            codes, kinds = alignment.codes(), tags["TP"].replace(";", " ").split()
            reference = consensus_record(
                tags["AC"], codes, pairs, " ".join(kinds[:2]), tags.get("CL", tags["AC"])
            )
            yield Seed(reference, codes, "rRNA" in kinds)


def _role_of_clan(clan: str) -> str:
    """A third of the clans are tested and a quarter of the rest validate, by a hash that no seed changes."""
    rest, third = divmod(zlib.crc32(clan.encode()), 3)
    return TEST if third == 0 or clan in ALWAYS_TESTED else VALIDATION if rest % 4 == 0 else TRAINING


def split(seeds: Iterable[Seed]) -> dict[str, list[Seed]]:
    """By role. Families too small to be scored train, unless a relative is held out. No rRNA trains."""
    seeds = sorted(seeds, key=lambda seed: seed.reference.id)
    scored_clans = {seed.reference.family for seed in seeds if len(seed.codes) >= MIN_SEQUENCES}
    by_role: dict[str, list[Seed]] = {role: [] for role in ROLES}
    for seed in seeds:
        clan = seed.reference.family
        role = RIBOSOMAL if clan in SSU_AND_LSU else _role_of_clan(clan) if clan in scored_clans else TRAINING
        too_small = role != TRAINING and len(seed.codes) < MIN_SEQUENCES
        if not too_small and not (seed.is_rrna and role in (TRAINING, VALIDATION)):
            by_role[role].append(seed)
    return by_role


def save_alignments(path: Path, alignments: Mapping[str, Codes]) -> None:
    save_arrays(path, LAYOUT, alignments)


def load_alignments(path: Path) -> dict[str, Codes]:
    return load_arrays(path, LAYOUT)[0]
