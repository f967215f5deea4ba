"""Applies the user's `when` and `map` functions to what the core sends."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from . import _native
from ._calls import Answerer, Call, is_async
from ._errors import InvalidError
from ._logs import logger
from ._model import Model
from ._native import Object
from ._reading import Pace
from ._values import Event

T = TypeVar("T")
When: TypeAlias = Callable[[Event[T]], object]
Keys: TypeAlias = str | Object | Iterable[str | Object] | None


def decoded(event: _native.RawEvent, model: Model[T] | None) -> Event[T] | None:
    """None if the model hides it."""
    fields = event.fields(None if model is None else model.fit)
    return None if fields is None else Event(*fields)


def judge(when: When[T], model: Model[T] | None) -> Callable[[_native.RawEvent], bool]:
    """An event that `when` fails on passes, since extra work is the lesser harm."""
    _check("when", when)

    def passes(raw: _native.RawEvent) -> bool:
        event = decoded(raw, model)
        try:
            return event is not None and bool(when(event))
        except Exception:
            logger.exception("`when` failed on %s, which passes", event and event.key)
            return True

    return passes


def mapper(function: Callable[[Any], Keys], model: Model[Any] | None) -> Answerer:
    _check("map", function)

    def keys_of(obj: Object) -> list[str]:
        try:
            fitted = (obj,) if model is None else model.fit(obj)
            found = None if fitted is None else function(*fitted)
            keys = [found] if isinstance(found, str | Object) else found or []
            return [_key(each) for each in keys if each is not None]
        except Exception:
            logger.exception("`map` failed on %s, which reconciles nothing", obj.key)
            return []

    async def answer(call: Call) -> None:
        call.calls.answer_keys(call.id, await _each(keys_of, call.objects))

    return answer


def filtering(passes: Callable[[_native.RawEvent], bool]) -> Answerer:
    async def answer(call: Call) -> None:
        call.calls.answer_verdicts(call.id, await _each(passes, call.events))

    return answer


async def _each(function: Callable[[Any], T], items: Iterable[object]) -> list[T]:
    """Answers a batch on the event loop, and lets other tasks run meanwhile."""
    pace, answers = Pace(), []
    pace.restart()
    for item in items:
        answers.append(function(item))
        if pace.is_due():
            await pace.give_way()
    return answers


def _key(found: object) -> str:
    if isinstance(found, str | Object):
        return found if isinstance(found, str) else found.key
    raise InvalidError(f"a key must be text or an Object, not a {type(found).__name__}")


def _check(name: str, function: object) -> None:
    if not callable(function) or is_async(function):
        raise InvalidError(f"bad option `{name}`: it must be a plain function")
