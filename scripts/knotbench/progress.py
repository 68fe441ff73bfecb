"""Progress lines for long jobs, sparse enough for a log that several jobs share."""

import logging
import time
from collections.abc import Collection, Iterator

log = logging.getLogger(__name__)
INTERVAL_SECONDS = 60


def with_progress[Item](items: Collection[Item], name: str) -> Iterator[Item]:
    shown = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - shown > INTERVAL_SECONDS:
            log.info("%s: %d of %d", name, done, len(items))
            shown = time.monotonic()
        yield item
