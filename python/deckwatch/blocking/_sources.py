"""Watches on sources other than Kubernetes, for threads."""

from __future__ import annotations

import contextlib
import inspect
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from .. import _native
from .._errors import ClosedError, InvalidError
from .._logs import start_relay
from .._model import Decode, OnInvalid, model_for
from .._options import CacheOptions, PollOptions
from .._sources import FeedBase, listed
from .._waiting import block
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack


def poll(
    fetch: Callable[[], Iterable[object]],
    *,
    key: str,
    every: float,
    decode: Decode[Any] | None = None,
    on_invalid: OnInvalid | None = None,
    **options: Unpack[PollOptions],
) -> Watch[Any]:
    """As `deckwatch.poll`. `fetch` runs on a thread of its own."""
    if inspect.iscoroutinefunction(fetch):
        raise InvalidError("a blocking poll cannot await its function; use deckwatch.poll")
    model = model_for(decode, on_invalid)
    native, calls = _native.poll(key, every, options)
    start_relay()
    threading.Thread(target=_fetch, args=(calls, fetch), name="deckwatch", daemon=True).start()
    return Watch(native, model)


def _fetch(calls: _native.Calls, fetch: Callable[[], Iterable[object]]) -> None:
    with contextlib.closing(calls), contextlib.suppress(ClosedError):
        while True:
            block(calls.ready())
            for call in [call for call, arguments in calls.take() if arguments is not None]:
                try:
                    answer = listed(fetch())
                except Exception as error:
                    answer = error
                calls.answer(call, answer)


class Feed(FeedBase):
    """As `deckwatch.Feed`."""

    def watch(
        self,
        *,
        decode: Decode[Any] | None = None,
        on_invalid: OnInvalid | None = None,
        **options: Unpack[CacheOptions],
    ) -> Watch[Any]:
        """A watch on the rows, which syncs at the first write."""
        return Watch(self._native.watch(options), model_for(decode, on_invalid))


def source(*, key: str) -> Feed:
    """As `deckwatch.source`."""
    return Feed(key)
