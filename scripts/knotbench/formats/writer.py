"""Write RNAs to a stream, a file, or a folder with one file each."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from knotbench.errors import UserError, located
from knotbench.files import STDIN, write_rows, writing
from knotbench.formats import columns, dotbracket, tabular
from knotbench.formats.names import FileNamer, split_name
from knotbench.structure import Rna

_FORMATTERS = {"dbn": dotbracket.format_record, "ct": columns.format_ct, "bpseq": columns.format_bpseq}
FORMATS = (*_FORMATTERS, "tsv")
Write = Callable[[Rna, Mapping[str, object]], None]
"""Takes a record, and further cells by column name, which only TSV has room for."""


def format_for(target: str, form: str | None) -> str:
    """The format asked for, else the one that the file's ending tells, else dot-bracket."""
    if form not in (None, *FORMATS):
        raise UserError(f"there is no format {form!r}; the choices are {', '.join(FORMATS)}")
    told = split_name(target)[1]
    return form or (told if told and told in FORMATS else "dbn")


def _stream_writer(handle: IO[str], form: str) -> Write:
    header: list[str] = []

    def write(rna: Rna, extra: Mapping[str, object]) -> None:
        if form != "tsv":
            with located(f"record {rna.id!r}"):
                handle.write(_FORMATTERS[form](rna))
            return
        cells = {"id": rna.id, "sequence": rna.sequence, "pairs": tabular.format_pairs(rna.pairs), **extra}
        if not header:
            header.extend(cells)
            write_rows(handle, [header])
        write_rows(handle, [[cells.get(name) for name in header]])

    return write


@contextmanager
def writer(target: str, form: str) -> Iterator[Write]:
    """`target` is `-` for standard output, a file, or a folder (one that exists, or a name ending in /)."""
    path = Path(target)
    if not (target.endswith("/") or path.is_dir()):
        with nullcontext(sys.stdout) if path == STDIN else writing(path) as handle:
            yield _stream_writer(handle, form)
        return
    namer = FileNamer()

    def write(rna: Rna, extra: Mapping[str, object]) -> None:
        with writing(path / f"{namer.stem(rna.id)}.{form}") as own:
            _stream_writer(own, form)(rna, extra)

    yield write
