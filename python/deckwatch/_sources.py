"""Watches on sources other than Kubernetes."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._calls import Call, in_thread, is_async, serve
from ._closing import Closing
from ._core import library
from ._errors import InvalidError
from ._logs import start_relay
from ._model import Decode, OnInvalid, model_for
from ._native import dumps
from ._options import CacheOptions, PollOptions, Seconds
from ._tasks import require_loop, run_in_background
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack


def listed(rows: object) -> object:
    """Any iterable as a list. Anything else is left for the core to refuse."""
    is_rows = isinstance(rows, Iterable) and not isinstance(rows, str | bytes | Mapping | Awaitable)
    return list(rows) if is_rows else rows  # type: ignore[call-overload]


def answer_rows(call: Call, rows: object) -> None:
    try:
        call.calls.answer_json(call.id, dumps(rows, "row"))
    except InvalidError as error:
        call.calls.answer_unwritable(call.id, str(error))


def poll(
    fetch: Callable[[], Iterable[object] | Awaitable[Iterable[object]]],
    *,
    key: str,
    every: Seconds,
    decode: Decode[Any] | None = None,
    on_invalid: OnInvalid | None = None,
    **options: Unpack[PollOptions],
) -> Watch[Any]:
    """Watch anything that can be listed. Subscribers hear the differences between listings.

    Args:
        fetch: returns all the rows. A plain function runs in a thread. Calls never overlap.
        key: the field path that names each row.
        every: seconds from the end of one fetch to the start of the next.
        timeout: seconds that a fetch may take.

    The other options are those of `Cluster.watch`.
    """
    require_loop("poll")
    model = model_for(decode, on_invalid)
    native = library.poll(calls := library.new_calls(), key, every, options)

    async def fetch_rows(call: Call) -> None:
        # A cursor may block, and may belong to the thread that made it.
        rows = await (fetch() if is_async(fetch) else in_thread(lambda: listed(fetch())))  # type: ignore[misc]
        answer_rows(call, rows if isinstance(rows, list) else await in_thread(listed, rows))

    start_relay()
    run_in_background(serve(calls, fetch_rows), "deckwatch poll")
    return Watch(native, model)


class FeedBase(Closing):
    def __init__(self, key: str) -> None:
        self._native = library.new_feed(key)
        start_relay()

    def reset(self, rows: Iterable[object]) -> None:
        """Hold exactly these rows. Subscribers hear the differences."""
        self._native.reset(dumps(listed(rows), "row"))

    def put(self, row: object) -> None:
        """Add or replace one row."""
        self._native.put(dumps(row, "row"))

    def remove(self, key: str | int) -> None:
        """Remove the row with this key, if there is one."""
        self._native.remove(key)

    def fail(self, cause: object) -> None:
        """Say that the rows may be stale. Watches are "retrying" until the next `reset`."""
        self._native.fail(str(cause))

    def close(self) -> None:
        """Free the rows and close the watches."""
        self._native.close()


class Feed(FeedBase):
    """Rows that the program pushes, from any thread. See `source`.

    A write shows in every watch by the time it returns, and one that raises changes nothing.
    """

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
    """A feed to push rows into. `key` is the field path that names each row."""
    return Feed(key)
