"""The Python API. Bad input raises UserError."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

from knotbench import scoring
from knotbench.errors import UserError, located
from knotbench.formats import reader
from knotbench.formats.writer import format_for, writer
from knotbench.matching import matched
from knotbench.structure import Rna, as_pairs, check_within, clean_sequence
lazy from knotbench.folding import Folding

__all__ = ["Rna", "UserError", "predict", "read", "score", "write"]
AnyPath = str | PathLike[str]


def _cleaned(rnas: Iterable[Rna]) -> dict[str, Rna]:
    """Records that a caller may have built by hand, held to the rules of the readers."""
    by_id: dict[str, Rna] = {}
    for rna in rnas:
        with located(f"record {rna.id!r}"):
            if rna.id in by_id or rna.id.strip().splitlines() != [rna.id]:
                raise UserError("an id must be distinct, and one line with no space at either end")
            sequence, pairs = rna.sequence and clean_sequence(rna.sequence), as_pairs(rna.pairs)
            if sequence:
                check_within(pairs, len(sequence))
        by_id[rna.id] = replace(rna, sequence=sequence, pairs=pairs)
    return by_id


def _with_sequences(rnas: Iterable[Rna]) -> list[Rna]:
    cleaned = list(_cleaned(rnas).values())
    if bare := [rna.id for rna in cleaned if not rna.sequence]:
        raise UserError(f"record {bare[0]!r}: the sequence is empty")
    return cleaned


def read(path: AnyPath) -> list[Rna]:
    """The records of a FASTA, dot-bracket, CT, BPSEQ or TSV file, or of a folder or archive of them."""
    return reader.read(path, reader.Needs(structure=False, sequence=False))


def write(path: AnyPath, rnas: Iterable[Rna], format: str | None = None) -> None:
    """Write `dbn`, `ct`, `bpseq` or `tsv`, by default as the name ends. A folder gets one file per RNA."""
    cleaned = _with_sequences(rnas)
    labelled = any(rna.group for rna in cleaned)
    with writer(fspath(path), format_for(fspath(path), format)) as put:
        for rna in cleaned:
            put(rna, {"type": rna.type, "family": rna.family} if labelled else {})


def predict(
    rnas: str | Iterable[str | Rna],
    method: str = "graftfold",
    *,
    config: AnyPath | None = None,
    run: AnyPath | None = None,
    experiment: str | None = None,
    mirror: AnyPath | None = None,
    templates: bool = True,
) -> list[Rna]:
    """The RNAs with predicted pairs. Bare sequences get the ids 1, 2, ...; see `knotbench predict --help`."""
    given = [rnas] if isinstance(rnas, str) else rnas
    cleaned = _with_sequences(Rna(str(k), r) if isinstance(r, str) else r for k, r in enumerate(given, 1))
    config, run, mirror = (Path(path) if path else None for path in (config, run, mirror))
    folding = Folding(
        method, config=config, run=run, experiment=experiment, mirror=mirror, templates=templates
    )
    return [folded.rna for folded in folding.stream([folding.check(rna) for rna in cleaned])]


def score(
    references: Iterable[Rna],
    predictions: Iterable[Rna],
    reference: Literal["canonical", "all"] = "canonical",
    slippage: bool = False,
    average: Literal["sequence", "pooled", "family"] = "sequence",
) -> dict[str, float]:
    """`n`, `sty`, `ppv`, `mcc` and `f1`. Every reference needs a prediction of the same id."""
    convention = scoring.Convention(reference, slippage, average)
    return scoring.score_matched(matched(_with_sequences(references), _cleaned(predictions)), convention)
