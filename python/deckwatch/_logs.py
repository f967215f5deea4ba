"""Passes the core's log records to the `deckwatch` logger."""

import atexit
import logging
import os
import threading

from . import _native
from ._waiting import block

logger = logging.getLogger("deckwatch")

_relay_by_process: dict[int, threading.Thread] = {}


def start_relay() -> None:
    """A thread does it, so that records arrive even while the event loop is stuck."""
    relay = threading.Thread(target=_relay, name="deckwatch-logs", daemon=True)
    if _relay_by_process.setdefault(os.getpid(), relay) is relay:
        relay.start()


def _relay() -> None:
    while True:
        block(_native.logs_ready())
        _flush()


@atexit.register
def _flush() -> None:
    for level, message, created in _native.take_logs():
        if logger.isEnabledFor(level):
            record = logger.makeRecord(logger.name, level, "deckwatch", 0, message, (), None)
            record.created, record.msecs = created, created % 1 * 1000
            logger.handle(record)
