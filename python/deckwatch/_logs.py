"""Passes the core's log records to the `deckwatch` logger."""

import atexit
import json
import logging
import os
import threading

from ._core import library
from ._waiting import block

logger = logging.getLogger("deckwatch")

_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
}
_relay_by_process: dict[int, threading.Thread] = {}


def start_relay() -> None:
    """A thread does it, so that records arrive even while the event loop is stuck."""
    relay = threading.Thread(target=_relay, name="deckwatch-logs", daemon=True)
    if _relay_by_process.setdefault(os.getpid(), relay) is relay:
        relay.start()


def _relay() -> None:
    while True:
        block(library.logs_ready())
        _flush()


@atexit.register
def _flush() -> None:
    for given in json.loads(library.take_logs()):
        level, message, created = _LEVELS[given["level"]], given["message"], given["time"] / 1000
        if logger.isEnabledFor(level):
            record = logger.makeRecord(logger.name, level, "deckwatch", 0, message, (), None)
            record.created, record.msecs = created, created % 1 * 1000
            logger.handle(record)
