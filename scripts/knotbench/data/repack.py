"""Sources that a mirror holds as one tar archive, and their upstream as separate files."""

import hashlib
import lzma
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from knotbench.errors import UserError


def listed(members: str) -> list[str]:
    """The file names in a list that ships with the package."""
    return (files("knotbench") / members).read_text(encoding="utf-8").split()


def contents(archive: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (handle := tar.extractfile(member)):
                    yield member.name, handle.read()
    except tarfile.TarError, lzma.LZMAError, EOFError:
        raise UserError("damaged, or not a tar archive") from None


def checksum(archive: Path, members: str) -> str:
    """What `sha256sum MEMBERS | sha256sum` prints, which does not depend on how they were packed."""
    found = {}
    with suppress(UserError):  # A damaged archive is one with the wrong checksum.
        found = {name: hashlib.sha256(content).hexdigest() for name, content in contents(archive)}
    lines = "".join(f"{found.get(name)}  {name}\n" for name in listed(members))
    return hashlib.sha256(lines.encode()).hexdigest()


def download(folder_url: str, members: str, archive: Path, get: Callable[[str, Path], None]) -> None:
    with TemporaryDirectory() as scratch, tarfile.open(archive, "w:xz") as tar:
        for name in listed(members):
            get(f"{folder_url}/{name}", Path(scratch, name))
            tar.add(Path(scratch, name), name)
