"""Watches on sources other than Kubernetes, for threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from .._calls import is_async, serve_on_a_thread
from .._core import library
from .._errors import InvalidError
from .._logs import start_relay
from .._model import Decode, OnInvalid, model_for
from .._options import CacheOptions, PollOptions, Seconds
from .._sources import FeedBase, answer_rows, listed
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack


def poll(
    fetch: Callable[[], Iterable[object]],
    *,
    key: str,
    every: Seconds,
    decode: Decode[Any] | None = None,
    on_invalid: OnInvalid | None = None,
    **options: Unpack[PollOptions],
) -> Watch[Any]:
    """As `deckwatch.poll`. `fetch` runs on a thread of its own."""
    if is_async(fetch):
        raise InvalidError("a blocking poll cannot await its function; use deckwatch.poll")
    model = model_for(decode, on_invalid)
    native = library.poll(calls := library.new_calls(), key, every, options)
    start_relay()
    serve_on_a_thread(calls, lambda call: answer_rows(call, listed(fetch())))
    return Watch(native, model)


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
