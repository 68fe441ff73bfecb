"""`knotbench step MODULE.FUNCTION --log FILE --ARGUMENT VALUE ...` calls a function of the package.

Each value is read by its parameter's annotation: paths and strings as they are, the rest as JSON.
"""

import inspect
import logging
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from knotbench.errors import UserError

log = logging.getLogger("knotbench")


def _convert(annotation: Any, words: list[str]) -> Any:
    if annotation == list[Path]:
        return [Path(word) for word in words]
    if annotation == Path | None:
        return Path(words[0]) if words else None
    (word,) = words
    return annotation(word) if annotation in (str, Path) else TypeAdapter(annotation).validate_json(word)


def _log_to(path: Path) -> None:
    """Everything goes to the file; progress and warnings go to the terminal too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(terminal)
    log.addHandler(logging.FileHandler(path, encoding="utf-8"))


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("function", help="such as data.steps.fetch")
    module, _, name = parser.parse_args(arguments[:1]).function.rpartition(".")
    try:
        function = getattr(import_module(f"knotbench.{module}"), name)
    except (ModuleNotFoundError, AttributeError) as error:
        raise UserError(f"there is no step {arguments[0]!r}: {error}") from None
    hints, names = get_type_hints(function, include_extras=True), inspect.signature(function).parameters
    parser.add_argument("--log", type=Path, required=True)
    for parameter in names:
        parser.add_argument(f"--{parameter}", nargs="*", default=[])
    given = parser.parse_args(arguments)
    _log_to(given.log)
    try:
        function(**{key: _convert(hints[key], getattr(given, key)) for key in names})
    except (UserError, OSError) as error:
        log.debug("error: %s", error)
        raise UserError(f"{error}\n  Log: {given.log}") from None
    except Exception:
        log.debug("crashed", exc_info=True)
        raise
