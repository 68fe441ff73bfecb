"""A method's limit on length. It needs no settings library, so a node with only torch can check it too."""

from collections.abc import Iterable

from knotbench.errors import UserError
from knotbench.structure import Rna


def over_limit(sequence: str, limit: int) -> str | None:
    if len(sequence) <= limit:
        return None
    return f"{len(sequence):,} nt is over this method's limit of {limit:,} nt"


def require_within_limit(rnas: Iterable[Rna], limit: int) -> None:
    for rna in rnas:
        if reason := over_limit(rna.sequence, limit):
            raise UserError(f"{rna.id!r}: {reason}; set the data set's max_length")
