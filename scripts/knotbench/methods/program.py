"""Run an outside program: no shell, its own folder, a time limit."""

import logging
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Annotated

from pydantic import BeforeValidator, Field

from knotbench.errors import UserError

log = logging.getLogger(__name__)
STDOUT, STDERR = "knotbench.stdout", "knotbench.stderr"
LOGGED_CHARACTERS = 4_000


def _words(command: object) -> object:
    if isinstance(command, list):
        return [str(word) for word in command]
    return shlex.split(command) if isinstance(command, str) else command


Words = Annotated[list[str], BeforeValidator(_words), Field(min_length=1)]


def file_named(word: str) -> Path | None:
    """The user's file, if a word of a command names one."""
    path = os.path.expanduser(word)
    return Path(path) if os.path.isfile(path) else None


def is_installed(words: Sequence[str]) -> bool:
    return bool(file_named(words[0]) or shutil.which(words[0]))


def _resolve(word: str, places: Mapping[str, Path], variables: Mapping[str, str]) -> str:
    if path := file_named(word):
        return str(path.absolute())  # The program runs in another folder.
    word = Template(word).safe_substitute(variables)
    for name, place in places.items():
        word = word.replace(f"{{{name}}}", str(place))
    return word


def run(
    words: Sequence[str],
    folder: Path,
    places: Mapping[str, Path],
    defaults: Mapping[str, str],
    seconds: float | None,
    stdin: Path = Path(os.devnull),
) -> Path:
    """Run in `folder` and return the file that holds the standard output.

    `{name}` in a word stands for one of `places`. `defaults` are variables to set if they are not set.
    """
    variables = {name: os.path.expandvars(value) for name, value in defaults.items()} | dict(os.environ)
    command = [_resolve(word, places, variables) for word in words]
    # Files, not pipes: a child that the program leaves behind would hold a pipe open.
    with stdin.open("rb") as source, open(folder / STDOUT, "wb") as out, open(folder / STDERR, "wb") as err:
        try:
            process = subprocess.Popen(
                command, cwd=folder, env=variables, stdin=source, stdout=out, stderr=err, process_group=0
            )
        except OSError as error:
            raise UserError(f"cannot start {command[0]}: {error.strerror}") from None
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    if status != 0:
        cause = f"timed out after {seconds:g} s" if status is None else f"exited with status {status}"
        raise UserError(f"{words[0]} {cause}{last_words(folder)}")
    return folder / STDOUT


def last_words(folder: Path) -> str:
    """Log what a failed program printed, and return its last line for the error message."""
    printed = "".join(
        (folder / name).read_text(errors="replace")[-LOGGED_CHARACTERS:] for name in (STDOUT, STDERR)
    )
    log.debug("the program printed:\n%s", printed)
    return f"; it printed {printed.strip().splitlines()[-1][:200]!r}" if printed.strip() else ""
