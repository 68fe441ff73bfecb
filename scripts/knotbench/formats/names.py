"""File names: the format that an ending tells, and safe names for ids."""

import re
from hashlib import sha256
from pathlib import PurePosixPath

FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".dbn", ".db", ".dot", ".fold"), "dbn"),
    **dict.fromkeys((".fa", ".fasta", ".fna", ".fas"), "fasta"),
    **dict.fromkeys((".tsv", ".csv"), "tsv"),
    ".ct": "ct",
    ".bpseq": "bpseq",
}


def split_name(name: str) -> tuple[str, str | None]:
    """A file name's stem, and the format that its ending tells."""
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", name))
    return path.stem, FORMAT_OF_SUFFIX.get(path.suffix.lower())


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name).lstrip(".-")[:100]


def hashed_stem(name: str) -> str:
    return f"{_safe(name)}+{sha256(name.encode()).hexdigest()[:10]}"


class FileNamer:
    """Plain ids name their files. Others get a safe form and a hash, so no two meet, even ignoring case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def stem(self, name: str) -> str:
        if _safe(name) != name or name.lower() in self._taken:
            return hashed_stem(name)
        self._taken.add(name.lower())
        return name
