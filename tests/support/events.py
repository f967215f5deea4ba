"""Reading a subscription, and reducing what it gave to something that compares well."""

from collections.abc import Iterable
from typing import Any

from tests.support.waiting import TIMEOUT


async def take(subscription: Any, count: int) -> list[Any]:
    return [await subscription.next(timeout=TIMEOUT) for _ in range(count)]


async def take_until(subscription: Any, name: str) -> list[Any]:
    """Returns the events before the first one for the object `name`.

    Writing such a marker last shows that nothing else was delivered, without waiting for silence.
    """
    events = []
    while _name(event := await subscription.next(timeout=TIMEOUT)) != name:
        events.append(event)
    return events


def story(events: Iterable[Any]) -> list[tuple[str, str | None]]:
    """The type and object name of each event."""
    return [(event.type, _name(event)) for event in events]


def names(objects: Iterable[Any]) -> list[str]:
    return [each.name for each in objects]


def _name(event: Any) -> str | None:
    return event.key and event.key.rpartition("/")[2]
