"""Methods that are a Python function of the user's, or a file of predictions made elsewhere."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from operator import index
from pathlib import Path
from runpy import run_path
from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveFloat

from knotbench.errors import UserError
from knotbench.formats.dotbracket import parse_brackets
from knotbench.formats.reader import Needs, read
from knotbench.matching import predicted_pairs
from knotbench.methods.base import Context, Failure, Method, Prediction, Predictor, Query
from knotbench.sparse import Sparse
from knotbench.strict import UserPath
from knotbench.structure import MAX_LENGTH, Pairs, Rna, as_pairs, check_within

log = logging.getLogger(__name__)


class _OutOfTime(BaseException):
    """Not an Exception, so that the user's own handlers let it through."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _as_structure(result: Any, length: int) -> Pairs:
    if isinstance(result, str):
        if len(result) != length:
            raise UserError(f"a structure of {len(result)} characters for {length} nt")
        return parse_brackets(result)
    pairs = as_pairs((index(i), index(j)) for i, j in result)
    check_within(pairs, length)
    return pairs


class Function(Method):
    """`function(sequence, **options)` returns dot-bracket, or 0-based index pairs."""

    kind: Literal["function"]
    function: str = Field(pattern=r"^.+:[A-Za-z_]\w*$")
    options: dict[str, Any] = Field(default_factory=dict)
    timeout: PositiveFloat = 600

    def _place(self) -> str:
        return self.function.rpartition(":")[0]

    def own_files(self) -> list[Path]:
        return [Path(self._place()).expanduser()] if self._place().endswith(".py") else []

    def missing(self) -> str | None:
        files, package = self.own_files(), self._place().partition(".")[0]
        if files[0].is_file() if files else package and find_spec(package):
            return None
        return f"cannot find {self._place()}: give `path/to/file.py:name`, or install the module"

    def _load(self) -> Callable[..., Any]:
        place, _, name = self.function.rpartition(":")
        try:
            with redirect_stdout(sys.stderr):
                if files := self.own_files():
                    sys.path.insert(0, str(files[0].absolute().parent))  # It may import its neighbours.
                    return run_path(str(files[0]))[name]
                return getattr(import_module(place), name)
        except Exception as error:
            log.debug("loading %s failed", self.function, exc_info=True)
            raise UserError(f"cannot load {self.function}: {error!r}") from None

    def predictor(self, context: Context) -> Predictor:
        function = self._load()

        def fold(query: Query) -> Prediction | Failure:
            try:
                with _time_limit(self.timeout), redirect_stdout(sys.stderr):
                    result = function(query.sequence, **self.options)
                    return Prediction(Sparse.certain(_as_structure(result, len(query.sequence))))
            except _OutOfTime:
                return Failure(f"timed out after {self.timeout:g} s")
            except (Exception, SystemExit) as error:
                log.debug("%s failed on %s", self.function, query.id, exc_info=True)
                return Failure(str(error) if isinstance(error, UserError) else repr(error))

        return lambda queries: [fold(query) for query in queries]


class PredictionFile(Method):
    """Structures by id, in one or more files. `where` picks a table's rows by their cells."""

    scored_as_given: ClassVar[bool] = True

    kind: Literal["file"]
    file: UserPath | list[UserPath]
    where: dict[str, str] = Field(default_factory=dict)
    max_length: int = Field(MAX_LENGTH, ge=1, le=MAX_LENGTH)

    def own_files(self) -> list[Path]:
        return self.file if isinstance(self.file, list) else [self.file]

    def missing(self) -> str | None:
        return next((f"there is no file {path}" for path in self.own_files() if not path.exists()), None)

    def predictor(self, context: Context) -> Predictor:
        stored: dict[str, Rna] = {}
        for path in self.own_files():
            for rna in read(path, Needs(sequence=False, where=self.where)):
                if stored.setdefault(rna.id, rna) != rna:
                    raise UserError(f"{path}: {rna.id!r} has another structure in an earlier file")

        def look_up(queries: Sequence[Query]) -> list[Prediction | Failure]:
            (query,) = queries
            try:
                return [Prediction(Sparse.certain(predicted_pairs(stored, query.id, query.sequence)))]
            except UserError as error:
                return [Failure(str(error))]

        return look_up
