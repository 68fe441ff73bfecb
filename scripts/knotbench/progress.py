"""Progress lines for long jobs, sparse enough for a log that several jobs share."""

import logging
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

log = logging.getLogger(__name__)
INTERVAL_SECONDS = 60
Item = TypeVar("Item")


def with_progress(items: Collection[Item], name: str) -> Iterator[Item]:
    shown = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - shown > INTERVAL_SECONDS:
            log.info("%s: %d of %d", name, done, len(items))
            shown = time.monotonic()
        yield item
