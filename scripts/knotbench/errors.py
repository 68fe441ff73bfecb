"""Errors that are the user's to fix, and how programs show them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input or set-up. The message names the file, the record and the cause."""


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a file or record name in front of any UserError raised inside."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """End the program with a message and status 1 where a traceback would not help."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"knotbench: error: {error}")
