"""The model that ships with knotbench, and its template library, which is built on first use."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from knotbench.data.settings import Source
from knotbench.errors import UserError
from knotbench.files import read_json
from knotbench.graftfold.library import LAYOUT, Library
from knotbench.graftfold.paths import RELEASED_MODEL, RELEASED_SOURCE
lazy from knotbench.data.sources import fetch
lazy from knotbench.formats.reader import read

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "knotbench"


def _build(source: Source, mirror: Path | None) -> Library:
    with TemporaryDirectory() as folder:
        copy = Path(folder, Path(source.file).name)
        try:
            fetch(source, copy, mirror)
        except UserError as error:
            raise UserError(
                f"cannot build the template library: {error}\n  Pass `--mirror DIR` with a folder that holds "
                f"{source.file}, or `--no-templates` to predict without a library."
            ) from None
        return Library.of(read(copy))


def released_library(mirror: Path | None, model: Path = RELEASED_MODEL) -> Library:
    source = Source.model_validate(read_json(model / RELEASED_SOURCE))
    cached = cache_folder() / f"{LAYOUT.replace('/', '-')}-{source.sha256[:16]}.npz"
    with suppress(OSError, UserError):  # An absent or damaged copy is built again.
        return Library.load(cached)
    library = _build(source, mirror)
    try:
        library.save(cached)
    except OSError as error:
        log.warning("cannot cache the template library (%s); set XDG_CACHE_HOME to a writable folder", error)
    return library
