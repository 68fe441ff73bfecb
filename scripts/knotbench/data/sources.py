"""Get a source from the mirror or its URL, and verify it either way."""

import gzip
import shutil
from pathlib import Path

lazy import pooch

from knotbench.data import repack
from knotbench.data.settings import Source
from knotbench.errors import UserError, located
from knotbench.files import atomic, sha256, text_errors

TIMEOUT_SECONDS = 60


def in_mirror(source: Source, mirror: Path | None) -> Path | None:
    candidates = [mirror / source.file, mirror / f"{source.file}.gz"] if mirror else []
    return next((path for path in candidates if path.is_file()), None)


def checksum(source: Source, path: Path) -> str:
    return repack.checksum(path, source.members) if source.members else sha256(path)


def _download(url: str, target: Path) -> None:
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(target), None)
    except OSError as error:  # Includes every error of the requests library.
        raise UserError(
            f"not in the mirror, and the download failed ({error}). Run `knotbench fetch DIR` where there "
            "is a network and pass `--mirror DIR`, or try `--preset demo`, which needs no data."
        ) from None


def fetch(source: Source, target: Path, mirror: Path | None) -> None:
    """Put the verified source at `target`. On failure `target` is left as it was."""
    stored = in_mirror(source, mirror)
    with located(stored or source.url), text_errors(), atomic(target) as scratch:
        if stored:
            opener = open if stored.name == Path(source.file).name else gzip.open
            with opener(stored, "rb") as original, scratch.open("wb") as copy:
                shutil.copyfileobj(original, copy)
        elif source.members:
            repack.download(source.url, source.members, scratch, _download)
        else:
            _download(source.url, scratch)
        if (found := checksum(source, scratch)) != source.sha256:
            remedy = "Delete it and fetch it again." if stored else "Try again, or use `--mirror`."
            raise UserError(f"corrupt: its SHA-256 is {found}, not {source.sha256}. {remedy}")
